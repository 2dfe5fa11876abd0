/** The runs on a curve: each one's hops, its tangent, and the parabola that Newton's method believes. */

import type { Run } from "../../generated.ts";
import { contains, type Frame, linePoints, span } from "../../plots/frame.ts";
import type { Line, Mark } from "../../plots/marks.ts";
import { memoized } from "../../plots/memo.ts";
import type { Trail } from "../../plots/paths.ts";
import { runColor } from "../../state/theme.ts";
import { type Floats, rowAt, type Track } from "../../state/tracks.ts";

const ARC_POINTS = 14;
/** A longer run's hops are straight. */
const MOST_ARCS = 1200;

/** Each step as a throw, higher the farther it goes. */
const hops = memoized(({ x, loss }: Track["series"], frame: Frame): Pick<Trail, "x" | "y" | "perStep"> => {
  if (x.length > MOST_ARCS) return { x, y: loss, perStep: 1 };
  const [perX, perY] = [frame.box.width / span(frame.window[0]), frame.box.height / span(frame.window[1])];
  const along = (values: Floats, lift: (step: number) => number) =>
    Float64Array.from({ length: (x.length - 1) * ARC_POINTS + 1 }, (_, point) => {
      const [step, share] = [Math.floor(point / ARC_POINTS), point % ARC_POINTS / ARC_POINTS];
      return values[step] + (share && share * (values[step + 1] - values[step] + 4 * (1 - share) * lift(step)));
    });
  const height = (step: number) => Math.min(0.2 * Math.abs(x[step + 1] - x[step]) * perX, 2.4 * frame.rem) / perY;
  return { x: along(x, () => 0), y: along(loss, height), perStep: ARC_POINTS };
});

export function trailsOf(frame: Frame, look: Pick<Trail, "run" | "faint">, track: Track, step: number): Trail[] {
  const [row, arcs, { average_x, average_loss }] = [rowAt(track, step), hops(track.series, frame), track.series];
  const trail = { ...look, ending: track.ending, ...arcs, row: row * arcs.perStep! };
  if (!average_x) return [trail];
  return [{ ...trail, faint: true }, { ...trail, x: average_x, y: average_loss, row, perStep: 1, average: true }];
}

/** The line or the parabola that touches the curve at a row, at these distances from it. */
function touching(frame: Frame, run: Run, { series }: Track, row: number, offsets: number[], bend: number): Line {
  const [x, loss, slope] = [series.x[row], series.loss[row], series.slope[row]];
  const points = linePoints(
    frame,
    offsets.map((by) => x + by),
    offsets.map((by) => loss + by * (slope + bend * by / 2)),
  );
  return { kind: "line", points, color: runColor(frame.palette, run), width: frame.rem / 11, opacity: 0.8 };
}

/** Where a step leaves from. A run at its end has no next step. */
export function tangentMarks(frame: Frame, run: Run, track: Track, row: number): Mark[] {
  const { x, loss, slope } = track.series;
  if (!slope || row >= track.rows - 1 || !contains(frame.window, x[row], loss[row])) return [];
  const [[px, py], [qx, qy]] = [frame.project(0, 0), frame.project(1, slope[row])];
  const reach = 4.5 * frame.rem / Math.hypot(qx - px, qy - py);
  return [{ ...touching(frame, run, track, row, [-reach, reach], 0), width: frame.rem / 7 }];
}

/** All that the run knows there. */
export function modelMarks(frame: Frame, run: Run, track: Track, step: number): Mark[] {
  const [{ x, loss, slope, curvature }, row, { rem, window }] = [track.series, Math.floor(rowAt(track, step)), frame];
  const tangent = tangentMarks(frame, run, track, row);
  if (!curvature || !tangent.length) return tangent;
  const across = Array.from({ length: 161 }, (_, node) => window[0][0] + span(window[0]) * node / 160 - x[row]);
  const parabola = touching(frame, run, track, row, across, curvature[row]);
  const toFlat = -slope[row] / curvature[row];
  const [flatX, flatLoss] = [x[row] + toFlat, loss[row] + toFlat * slope[row] / 2];
  const flat = contains(window, flatX, flatLoss) ? frame.project(flatX, flatLoss) : [];
  return [
    { ...parabola, dash: [rem / 3, rem / 4] },
    { kind: "dots", points: flat, radius: 0.22 * rem, color: parabola.color },
    ...tangent,
  ];
}
