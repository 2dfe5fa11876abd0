/** The goal on the main plot: a ring round a minimum, or the ground that is low enough. */

import type { Goal, Grid } from "../../generated.ts";
import type { Point } from "../../geometry.ts";
import { contains, type Frame, linePoints, span } from "../../plots/frame.ts";
import { goalArea, goalBand, goalLine } from "../../plots/goalMarks.ts";
import { around } from "../../plots/labels.ts";
import { smallPrint } from "../../plots/legend.ts";
import { levelLine } from "../../plots/levelLine.ts";
import { type Mark, markerPoints } from "../../plots/marks.ts";
import { memoized } from "../../plots/memo.ts";
import { perFigure } from "../../state/context.ts";
import { surfaceOf } from "../../state/surface.ts";
import type { Drawn } from "../../workbench/feature.ts";
import { goalInWords } from "./wording.ts";

/** Ground that holds fewer of the grid's nodes is too small to be outlined truly. */
const FEWEST_NODES = 9;

function name(frame: Frame, x: number, y: number): Mark {
  const { box, palette, rem } = frame;
  const inside = Math.max(box.left + 1.1 * rem, Math.min(x, box.left + box.width - 1.1 * rem));
  const label = smallPrint(frame, "goal", inside, Math.min(y, box.top + box.height - 0.6 * rem), "center");
  return { ...label, color: palette.good, weight: 650, halo: palette.low };
}

function ringMarks(frame: Frame, [x, y]: Point, radius: number): Mark[] {
  if (!contains(frame.window, x, y)) return [];
  const angles = Array.from({ length: 65 }, (_, at) => at * Math.PI / 32);
  const [xs, ys] = [angles.map((to) => x + radius * Math.cos(to)), angles.map((to) => y + radius * Math.sin(to))];
  const [px, py] = frame.project(x, y);
  // One that a run's marker would hide is drawn just around that.
  const least = 0.6 * frame.rem;
  const isSmall = radius / span(frame.window[0]) * frame.box.width < least;
  const points = isSmall ? markerPoints(0, px, py, least) : linePoints(frame, xs, ys);
  const foot = Math.max(py, ...points.filter((value, at) => at % 2 && Number.isFinite(value)));
  const ring = goalLine(frame, isSmall ? [...points, ...points.slice(0, 2)] : points);
  const marks = [goalArea(frame, points), ring, name(frame, px, foot + 0.7 * frame.rem)];
  return [{ kind: "group", marks, room: around([px, py], least) }];
}

const levelMarks = (level: number) =>
  memoized(({ loss, size, window: [xs, ys] }: Grid, frame: Frame): Mark[] => {
    if (loss.filter((value) => value <= level).length < FEWEST_NODES) return [];
    const nodes = levelLine(size, size, (node) => loss[node] - level);
    const points: number[] = [];
    let foot: Point | undefined;
    for (let at = 0; at < nodes.length; at += 2) {
      const [x, y] = [xs, ys].map((side, axis) => side[0] + span(side) * nodes[at + axis] / (size - 1));
      const pixel: Point = contains(frame.window, x, y) ? frame.project(x, y) : [NaN, NaN];
      points.push(...pixel);
      if (pixel[1] > (foot?.[1] ?? -Infinity)) foot = pixel;
    }
    // It is made of short pieces, in which a dash would begin afresh.
    return foot
      ? [{ ...goalLine(frame, points), dash: undefined } as Mark, name(frame, foot[0], foot[1] + 0.7 * frame.rem)]
      : [];
  });

function curveMarks(frame: Frame, { loss, minimum, radius }: Goal): Mark[] {
  const { box, rem, window } = frame;
  if (loss !== null) {
    const band = goalBand(frame, loss, false);
    return band.length ? [...band, name(frame, Infinity, frame.project(0, loss)[1] - 0.7 * rem)] : [];
  }
  if (!minimum || !contains(window, minimum[0], window[1][0])) return [];
  const [x] = frame.project(minimum[0], 0);
  const half = Math.max(0.15 * rem, radius / span(window[0]) * box.width);
  const [left, right] = [Math.max(box.left, x - half), Math.min(box.left + box.width, x + half)];
  // Its name stays clear of the zoom buttons.
  const [top, bottom] = [box.top + 3.7 * rem, box.top + box.height];
  return [
    goalArea(frame, [left, top, right, top, right, bottom, left, bottom]),
    goalLine(frame, [left, top, left, bottom, NaN, NaN, right, top, right, bottom]),
    name(frame, x, top - 0.7 * rem),
  ];
}

export const targetOf = perFigure((figure): Drawn => {
  const { goal } = figure;
  const { grid, onCurve, onSurface } = surfaceOf(figure);
  let outlined: { level: number; marks: ReturnType<typeof levelMarks> } | undefined;
  return {
    under(frame) {
      if (goal.value && onCurve.value) return curveMarks(frame, goal.value);
      // A plane through many dimensions only passes near the runs, so nothing in it is the target.
      if (!goal.value || !onSurface.value) return [];
      const { loss, minimum, radius } = goal.value;
      if (minimum) return ringMarks(frame, minimum as Point, radius);
      if (loss === null || !grid.value) return [];
      if (outlined?.level !== loss) outlined = { level: loss, marks: levelMarks(loss) };
      return outlined.marks(grid.value, frame);
    },
    notes: () => goal.value ? [`Goal: ${goalInWords(goal.value)}`] : [],
  };
});
