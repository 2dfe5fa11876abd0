/** The surface as a contour map, and reading values off its grid. */

import { formatRound } from "../format.ts";
import type { Grid } from "../generated.ts";
import type { Point, Window } from "../geometry.ts";
import { bandColor, colorScale, scaleRoom } from "./colorScale.ts";
import { boxWithin, contains, type Frame, type Sheet, span } from "./frame.ts";
import { reliefOf } from "./heights.ts";
import { isolines } from "./isolines.ts";
import { around, overlap, toolsRoom } from "./labels.ts";
import { axisRoom, axisTitles, smallPrint, turned } from "./legend.ts";
import { type Box, boxPath, type Mark } from "./marks.ts";
import { memoized } from "./memo.ts";
import { textWidth } from "./paint.ts";
import { type Backdrop, flatLayout } from "./plotly.ts";

/** `headroom`, in rem, is left free above it. */
export function contourBox(sheet: Sheet, window: Window, headroom: number): Box {
  const { right, bottom } = scaleRoom(sheet);
  return boxWithin(sheet, axisRoom(window[1]), 0.6 + headroom, 0.6 + right, 2.6 + bottom);
}

export const nodes = ([low, high]: Point, count: number): number[] =>
  Array.from({ length: count }, (_, index) => low + (high - low) * index / (count - 1));

/** The first is the whole ground, and the rest are at the relief's levels. */
export const contoursOf = memoized((grid: Grid) =>
  isolines(grid.loss, grid.size, [-Infinity, ...reliefOf(grid).levels])
);

/** A contour's points in pixels. */
function placed(shares: number[], [xs, ys]: Window, project: Frame["project"]): number[] {
  const points: number[] = [];
  for (let i = 0; i < shares.length; i += 2) {
    points.push(...project(xs[0] + shares[i] * span(xs), ys[0] + shares[i + 1] * span(ys)));
  }
  return points;
}

export function groundMarks({ palette, rem, project }: Frame, grid: Grid, strength = 1): Mark[] {
  const contours = contoursOf(grid);
  return [
    ...contours.map(({ area }, band): Mark => (
      {
        kind: "area",
        points: placed(area, grid.window, project),
        color: bandColor(palette, strength * band, contours.length),
      }
    )),
    ...contours.map(({ line }): Mark => (
      { kind: "line", points: placed(line, grid.window, project), color: palette.contour, width: rem / 20 }
    )),
  ];
}

/** Places along a line, `stride` pixels apart, with NaN between its pieces. */
function stations(points: number[], stride: number, box: Box): Point[] {
  const found: Point[] = [];
  for (let i = 0, due = 0; i < points.length - 2; i += 2) {
    const [dx, dy] = [points[i + 2] - points[i], points[i + 3] - points[i + 1]];
    const length = Math.hypot(dx, dy);
    // Deep in a zoom, an old grid's segments are far longer than the plot.
    if (!(length < box.width + box.height)) found.push([NaN, NaN]);
    else {
      for (; due < length; due += stride) {
        found.push([points[i] + dx * due / length, points[i + 1] + dy * due / length]);
      }
      due -= length;
    }
  }
  return found;
}

/** Values written along the contours, where a line is straight and has room on both sides, and far from each other. */
function valueMarks(frame: Frame, grid: Grid): Frame["values"] {
  const { box, palette, rem } = frame;
  const { levels } = reliefOf(grid);
  const [marks, taken]: [Mark[], Box[]] = [[], []];
  const inner = {
    left: box.left + rem,
    top: box.top + 2.6 * rem,
    width: box.width - 2 * rem,
    height: box.height - 3.6 * rem,
  };
  // The deepest is left to the runs, which gather there.
  for (let index = levels.length - 1; index > 0; index--) {
    const label = { ...smallPrint(frame, formatRound(levels[index]), 0, 0, "center"), size: 0.8 * rem };
    const half = textWidth(label) / 2 + 0.3 * rem;
    const along = stations(placed(contoursOf(grid)[index + 1].line, grid.window, frame.project), half, box);
    let best = { merit: 0, at: along[0], angle: 0 };
    for (let i = 1; i < along.length - 1; i++) {
      const [[x0, y0], at, [x1, y1]] = [along[i - 1], along[i], along[i + 1]];
      const chord = Math.hypot(x1 - x0, y1 - y0);
      if (!(chord > 1.96 * half) || overlap(around(at, half), inner) < 3.99 * half ** 2) continue;
      const [here, ...sides] = [0, -0.42, 0.42].map((by) =>
        valueOn(
          grid,
          grid.loss,
          ...frame.locate(at[0] + by * rem * (y1 - y0) / chord, at[1] - by * rem * (x1 - x0) / chord)!,
        )
      );
      const isClear = (loss: number) =>
        loss > (levels[index - 1] ?? -Infinity) && loss < (levels[index + 1] ?? Infinity);
      if (![here, ...sides].every(isClear)) continue;
      const apart = Math.min(
        9 * rem,
        ...taken.map((one) =>
          Math.hypot(one.left + one.width / 2 - at[0], one.top + one.height / 2 - at[1]) - one.width / 2 - half
        ),
      );
      // Level text reads best. Along a straight stretch all places tie, and rounding must not choose among them.
      const merit = (apart - 2.5 * rem) * (1 + Math.abs(x1 - x0) / chord);
      if (merit > 1.001 * best.merit) best = { merit, at, angle: Math.atan((y1 - y0) / (x1 - x0)) };
    }
    if (!best.merit) continue;
    const halo = bandColor(palette, index + 0.5, levels.length + 1);
    marks.push(turned({ ...label, x: best.at[0], y: best.at[1], halo, color: palette.ink, opacity: 0.8 }, best.angle));
    const [width, height] = [Math.cos, Math.sin].map((part) => 2 * half * Math.abs(part(best.angle)) + 0.6 * rem);
    taken.push({ left: best.at[0] - width / 2, top: best.at[1] - height / 2, width, height });
  }
  return marks.map((mark, index) => ({ mark, place: taken[index] }));
}

export function contourBackdrop(bare: Frame, grid: Grid | null, names: [string, string]): Backdrop {
  const { box, palette } = bare;
  const edge = { showline: true, mirror: true, linecolor: palette.rule };
  const { marks: scale, left } = grid ? colorScale(bare, grid) : { marks: [], left: Infinity };
  const ground: Mark[] = grid ? groundMarks(bare, grid) : [];
  return {
    frame: { ...bare, taken: [toolsRoom(bare)], values: grid ? valueMarks(bare, grid) : [] },
    data: [],
    layout: flatLayout(bare, edge, edge),
    under: [
      { kind: "group", marks: ground, clip: boxPath(box) },
      ...scale,
      ...axisTitles(bare, names, left, Math.min(axisRoom(bare.window[1]), box.left / bare.rem)),
    ],
  };
}

/** The node nearest to a point, and the loss there. */
export function nearestNode({ window, size, loss }: Grid, point: Point): { at: Point; loss: number } | null {
  if (!contains(window, ...point)) return null;
  const [column, row] = point.map((value, axis) =>
    Math.round((value - window[axis][0]) / span(window[axis]) * (size - 1))
  );
  const at = [column, row].map((node, axis) => window[axis][0] + span(window[axis]) * node / (size - 1));
  return { at: at as Point, loss: loss[row * size + column] };
}

/** One of a grid's fields, between its nodes. Beyond its edge, as at the edge. */
export function valueOn({ window, size }: Grid, field: ArrayLike<number>, x: number, y: number): number {
  const across = Math.max(0, Math.min(1, (x - window[0][0]) / (window[0][1] - window[0][0]))) * (size - 1);
  const up = Math.max(0, Math.min(1, (y - window[1][0]) / (window[1][1] - window[1][0]))) * (size - 1);
  const column = Math.min(Math.floor(across), size - 2), row = Math.min(Math.floor(up), size - 2);
  const node = row * size + column, share = across - column;
  const below = field[node] + share * (field[node + 1] - field[node]);
  const above = field[node + size] + share * (field[node + size + 1] - field[node + size]);
  return below + (up - row) * (above - below);
}
