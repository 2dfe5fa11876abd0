/** The runs' paths over a surface. */

import { shortened } from "../format.ts";
import type { Ending, Run } from "../generated.ts";
import type { Point } from "../geometry.ts";
import { runColor } from "../state/theme.ts";
import { valueAt } from "../state/tracks.ts";
import { contains, type Frame, linePoints } from "./frame.ts";
import { around, labelMarks, type Named, overlap, toolsRoom } from "./labels.ts";
import { smallPrint } from "./legend.ts";
import { type Area, arrowhead, type Box, type Label, type Line, type Mark, markerPoints, runDash } from "./marks.ts";
import { textWidth } from "./paint.ts";

export interface Trail {
  run: Run;
  x: ArrayLike<number>;
  y: ArrayLike<number>;
  /** How far along it the timeline is. */
  row: number;
  /** How many of its points each step takes, if more than one. */
  perStep?: number;
  ending: Ending | null;
  /** A running average: dotted, and named as one. */
  average?: boolean;
  /** A hairline, with nothing ahead of its head. */
  faint?: boolean;
}

export const lineWidth = (frame: Frame): number => frame.rem / 7;

export function headMark({ palette, rem }: Frame, run: Run, at: Point, radius = 0.34): Area {
  const outline = { color: palette.low, width: rem / 11 };
  return { kind: "area", points: markerPoints(run.slot, ...at, radius * rem), color: runColor(palette, run), outline };
}

/** A dot on each of the first steps, while they are long enough to tell apart. */
function stepDots(frame: Frame, { x, y, row, perStep = 1 }: Trail): number[] {
  const dots: number[] = [];
  let last = frame.project(x[0], y[0]);
  for (let step = perStep; step <= Math.min(row, 80 * perStep); step += perStep) {
    const at = frame.project(x[step], y[step]);
    const isSeen = contains(frame.window, x[step], y[step]) && !frame.hides?.(x[step], y[step]);
    if (isSeen && Math.hypot(at[0] - last[0], at[1] - last[1]) > 0.7 * frame.rem) {
      dots.push(...at);
    }
    last = at;
  }
  return dots;
}

const DIMMED = 0.3;

/** A line, pale from each hidden point halfway to its neighbours. */
function dimmed(line: Line, hidden: boolean[]): Line[] {
  if (!hidden.includes(true)) return [line];
  const { points, opacity = 1 } = line;
  const parts: number[][] = [[], []];
  for (let i = 0, last = +!!hidden[0]; i < points.length; i += 2) {
    const part = +!!hidden[i / 2];
    if (part !== last) {
      const halfway = [(points[i - 2] + points[i]) / 2, (points[i - 1] + points[i + 1]) / 2];
      parts[last].push(...halfway, NaN, NaN);
      parts[last = part].push(...halfway);
    }
    parts[part].push(points[i], points[i + 1]);
  }
  return [{ ...line, points: parts[1], opacity: DIMMED * opacity }, { ...line, points: parts[0] }];
}

/** `taken` is room that the runs' names keep clear of. With null they go without names. */
export function trailMarks(frame: Frame, trails: Trail[], taken: Box[] | null, showsFuture: boolean): Mark[] {
  const [ahead, behind, heads]: Mark[][] = [[], [], []];
  const named: Named[] = [];
  const lines: number[][] = [];
  for (const trail of trails) {
    const { run, x, y, row, ending, average, faint } = trail;
    const color = runColor(frame.palette, run);
    const width = lineWidth(frame) / (faint ? 2.5 : 1);
    const arrived = row >= x.length - 1;
    if (!arrived && !faint && showsFuture) {
      ahead.push({ kind: "line", points: linePoints(frame, x, y, row), color, width: width / 2, opacity: 0.25 });
    }
    const hidden: boolean[] = [];
    const points = linePoints(frame, x, y, 0, row, hidden);
    let head: Point = [valueAt(x, row), valueAt(y, row)];
    // A path that was cut while in view still shows where it was thrown.
    if (arrived && ending?.beyond && !average && ending.status !== "undefined" && contains(frame.window, ...head)) {
      points.push(...linePoints(frame, [head[0], ending.beyond[0]], [head[1], ending.beyond[1]]));
      head = ending.beyond;
    }
    if (!points.length) continue;
    lines.push(points);
    const inView = contains(frame.window, ...head);
    const blownUp = !inView && ending?.status === "diverged";
    const dash = average ? [width, width] : runDash(run, width);
    const opacity = faint ? 0.3 : blownUp ? 0.5 : 0.92;
    behind.push(
      ...dimmed({ kind: "line", points, color, width: average ? 1.3 * width : width, dash, opacity }, hidden),
    );
    if (!average && !faint) behind.push({ kind: "dots", points: stepDots(frame, trail), color, radius: 1.15 * width });
    const at = points.slice(-2) as Point;
    const marker = headMark(frame, run, at, average ? 0.26 : undefined);
    if (inView) heads.push(frame.hides?.(...head) ? { ...marker, opacity: 1.5 * DIMMED } : marker);
    else heads.push(exitArrow(frame, points, color));
    const fate = arrived && !average && ending && ["diverged", "escaped", "undefined"].includes(ending.status);
    if (run.label) {
      named.push({ at, color, text: run.label + (average ? " average" : fate ? ` ${ending.status}` : "") });
    }
  }
  const labels = taken ? labelMarks(frame, named, taken, lines) : [];
  return [...ahead, ...behind, ...heads, ...labels];
}

/** At the plot's edge, where the path last left it. */
function exitArrow({ rem }: Frame, points: number[], color: string): Mark {
  const [fromX, fromY, x, y] = points.slice(-4);
  return { kind: "area", points: arrowhead(x, y, Math.atan2(y - fromY, x - fromX), 1.1 * rem), color };
}

export function startMarks({ palette, rem, project, window }: Frame, start: Point, ink = palette.ink): Mark[] {
  if (!contains(window, ...start)) return [];
  const points = project(...start);
  const disc = (radius: number, color: string): Mark => ({ kind: "dots", points, radius: radius * rem, color });
  return [disc(0.76, palette.low), disc(0.66, ink), disc(0.51, palette.page), disc(0.22, ink)];
}

/** The start, and the room that it takes. One that is out of sight is pointed to. */
export function startSign(frame: Frame, start: Point): { marks: Mark[]; taken: Box[] } {
  const { box, palette, rem, window } = frame;
  if (!start.every(Number.isFinite)) return { marks: [], taken: [] };
  const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value));
  const [x, y] = frame.project(...start);
  const edge = frame.project(...start.map((value, axis) => clamp(value, ...window[axis])) as Point);
  const within = (inset: number): Point => [
    clamp(edge[0], box.left + inset, box.left + box.width - inset),
    clamp(edge[1], box.top + inset, box.top + box.height - inset),
  ];
  const isInView = String(within(0)) === String([x, y]);
  const at = isInView ? edge : within(0.3 * rem);
  const tools = toolsRoom(frame);
  // The arrow moves along the edge until it is clear of the zoom buttons.
  if (!isInView && overlap(around(at, 0.5 * rem), tools)) {
    if (x > box.left + box.width) at[1] = tools.top + tools.height + rem;
    else at[0] = tools.left - rem;
  }
  const angle = Math.atan2(y - at[1], x - at[0]);
  const outline = { color: palette.low, width: rem / 11 };
  const marks: Mark[] = isInView
    ? startMarks(frame, start)
    : [{ kind: "area", points: arrowhead(...at, angle, 1.1 * rem), color: palette.ink, outline }];
  if (isInView && !frame.hides?.(...start)) return { marks, taken: [around(at, rem)] };
  const middle: Point = isInView ? at : [at[0] - 0.5 * rem * Math.cos(angle), at[1] - 0.5 * rem * Math.sin(angle)];
  const text = isInView ? " start, behind the hill " : "start";
  const name = labelMarks(frame, [{ at: middle, text, color: palette.ink }]);
  const label = name.at(-1) as Label;
  const room = { left: label.x, top: label.y - 0.6 * rem, width: textWidth(label), height: 1.2 * rem };
  return { marks: [...marks, ...name], taken: [around(middle, rem), room] };
}

/** A run's marker and name, shrunk and then cut to a width. */
export function nameMarks(frame: Frame, run: Run, left: number, y: number, room: number) {
  const { rem, palette } = frame;
  const name = { ...smallPrint(frame, run.label, left + rem, y), size: 0.97 * rem, weight: 650 };
  // How a run differs says more than its optimizer's name.
  const gist = run.auto_label ? run.label.replace(/^.*?, /, "") : run.label;
  name.size = Math.max(0.75 * rem, name.size * Math.min(1, (room - rem - 1) / textWidth({ ...name, text: gist })));
  for (let letters = gist.length; letters > 1 && rem + textWidth(name) > room; letters--) {
    name.text = shortened(gist, letters);
  }
  const marks = [headMark(frame, run, [left + 0.4 * rem, y], 0.28), { ...name, color: runColor(palette, run) }];
  return { marks, width: rem + textWidth(name) };
}
