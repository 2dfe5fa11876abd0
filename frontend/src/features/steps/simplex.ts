/** Nelder–Mead's simplex, as it tumbles along with the timeline. */

import { type Frame, linePoints } from "../../plots/frame.ts";
import type { Mark } from "../../plots/marks.ts";
import type { Figure } from "../../state/figure.ts";
import { runColor } from "../../state/theme.ts";
import { rowAt, tracksOf, valueAt } from "../../state/tracks.ts";
import { pathsAre } from "../../workbench/feature.ts";

/** The first simplices stay as outlines. Later ones are too small to see. */
const MOST_KEPT = 80;
/** Pieces of a side, so that in 3D it lies on the ground. */
const PIECES = 8;

/** The outline through vertices given as x, y, x, y, … */
function outline(vertices: ArrayLike<number>): [number[], number[]] {
  const along = (axis: number) => {
    const ends = Array.from(
      { length: vertices.length / 2 + 1 },
      (_, at) => vertices[(2 * at + axis) % vertices.length],
    );
    return Array.from({ length: PIECES * (ends.length - 1) + 1 }, (_, node) => valueAt(ends, node / PIECES));
  };
  return [along(0), along(1)];
}

export function simplexShape(frame: Frame, vertices: ArrayLike<number>, color: string, dash?: number[]): Mark[] {
  const [xs, ys] = outline(vertices);
  const within = (value: number, [low, high]: number[]) => Math.max(low, Math.min(high, value));
  const inside = xs.flatMap((x, node) => frame.project(within(x, frame.window[0]), within(ys[node], frame.window[1])));
  return [
    { kind: "area", points: inside, color, opacity: dash ? 0.08 : 0.22 },
    { kind: "line", points: linePoints(frame, xs, ys), color, width: frame.rem / 10, dash },
  ];
}

export function simplexMarks(figure: Figure, frame: Frame, step: number): Mark[] {
  if (pathsAre(figure, "hidden") || pathsAre(figure, "faint")) return [];
  return tracksOf(figure).shownTracks.value.flatMap(({ run, track }) => {
    const series = [1, 2, 3, 4, 5, 6].map((place) => track.series[`simplex.${place}`]);
    if (!series[0]) return [];
    const [row, color] = [rowAt(track, step), runColor(frame.palette, run)];
    const at = (when: number) => series.map((values) => valueAt(values, when));
    const earlier = Array.from({ length: Math.min(Math.ceil(row), MOST_KEPT) }, (_, when): Mark => ({
      kind: "line",
      points: linePoints(frame, ...outline(at(when))),
      color,
      width: frame.rem / 16,
      opacity: 0.35,
    }));
    return [...earlier, ...simplexShape(frame, at(row), color)];
  });
}
