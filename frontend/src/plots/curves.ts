/** Curves against the timeline: their axes, and their marks. */

import { formatNumber, formatShare } from "../format.ts";
import type { Run } from "../generated.ts";
import type { Point, Window } from "../geometry.ts";
import { runColor } from "../state/theme.ts";
import { type Floats, rowAmong, valueAt } from "../state/tracks.ts";
import { boxWithin, contains, flatFrame, type Frame, linePoints, type Sheet } from "./frame.ts";
import { axisTitles, type KeyEntry, lineKey, tooltip } from "./legend.ts";
import { type Mark, runDash } from "./marks.ts";
import { headMark, lineWidth } from "./paths.ts";
import { type Backdrop, flatLayout } from "./plotly.ts";
import { lifted, logTicks, type Scale, signedTicks } from "./ticks.ts";

export type { Scale };

export interface Curve {
  run: Run;
  x: ArrayLike<number>;
  y: ArrayLike<number>;
  /** The row that it has reached at a step. */
  rowAt(step: number): number;
  /** What its style of line stands for, in the key, where a run has more than one. */
  meaning?: string;
  dotted?: boolean;
  /** Pale, where an average or a cloud's bands say more. */
  faint?: boolean;
  /** Only its first value counts toward the axis, so that one blow-up does not flatten the rest. */
  runaway?: boolean;
}

/** A log axis goes no further than this below its top: the rest is rounding. */
const MAX_DECADES = 14;

/** In rem: the room for the vertical axis's numbers and title. */
const MARGIN = 3.9;
const DOTS = [1.3, 1];

/** A log scale of the values themselves, which goes on through zero if any is negative. */
export function logScale(curves: Pick<Curve, "y" | "runaway">[]): Scale {
  let [isSigned, first] = [false, 0];
  for (const { y, runaway } of curves) {
    first = Math.max(first, Math.abs(y[0]) || 0);
    for (let row = 0; row < (runaway ? 1 : y.length); row++) isSigned ||= y[row] < 0;
  }
  return { log: true, floor: 0, ...isSigned && { linearWithin: 10 ** (Math.round(Math.log10(first || 1)) - 2) } };
}

export function curveWindow(curves: Pick<Curve, "y" | "runaway">[], scale: Scale, right: number): Window {
  let [low, high] = [Infinity, -Infinity];
  for (const { y, runaway } of curves) {
    for (let row = 0; row < (runaway ? 1 : y.length); row++) {
      if (!Number.isFinite(y[row])) continue;
      if (y[row] < low) low = y[row];
      if (y[row] > high) high = y[row];
    }
  }
  if (low > high) [low, high] = [scale.floor + 0.1, scale.floor + 1];
  const across: Point = [0, Math.max(1, right)];
  if (!scale.log || scale.linearWithin) {
    [low, high] = [lifted(low, scale), lifted(high, scale)];
    const margin = (high - low || Math.abs(high) || 1) / 25;
    return [across, [low - margin, high + margin]];
  }
  const top = high > scale.floor ? Math.ceil(2 * lifted(high, scale) + 0.1) / 2 : 0;
  const bottom = Math.max(top - MAX_DECADES, Math.floor(2 * lifted(low, scale) - 0.1) / 2);
  return [across, [Math.min(bottom, top - 1), top]];
}

export interface Axes {
  titles: [string, string];
  key?: KeyEntry[];
  /** Plotly's own settings. */
  x?: object;
  y?: object;
}

export function curveBackdrop(sheet: Sheet, window: Window, scale: Scale, axes: Axes): Backdrop {
  const key = lineKey(sheet, axes.key ?? [], sheet.width - 0.6 * sheet.rem);
  const frame = flatFrame(sheet, boxWithin(sheet, MARGIN, 0.5 + key.height, 1.2, 2.6), window);
  const [bottom, top] = [Math.ceil(window[1][0]), Math.floor(window[1][1])];
  const room = Math.max(2, frame.box.height / sheet.rem / 1.7);
  const stride = Math.ceil((top - bottom + 1) / room);
  const decades = () =>
    Array.from({ length: top - bottom + 1 }, (_, index) => bottom + index).filter((power) => power % stride === 0);
  const ticks = !scale.log
    ? scale.percent ? { tickformat: "~%" } : { exponentformat: "e" }
    : scale.linearWithin
    ? signedTicks(scale, window[1], room)
    : logTicks(decades(), window[1], room);
  const xaxis = {
    showline: true,
    linecolor: sheet.palette.rule,
    tickangle: 0,
    nticks: Math.max(4, Math.round(frame.box.width / sheet.rem / 4)),
  };
  const yaxis = { showgrid: true, ticks: "", ticklabelstandoff: 4, ...ticks };
  return {
    frame,
    data: [],
    layout: flatLayout(frame, { ...xaxis, ...axes.x }, { ...yaxis, ...axes.y }),
    under: [...axisTitles(frame, axes.titles, Infinity, MARGIN), ...key.marks],
  };
}

/** An entry for each style of line that has a meaning. */
export const curveKey = (curves: Curve[]): KeyEntry[] =>
  [...Map.groupBy(curves.filter(({ meaning }) => meaning), ({ meaning }) => meaning!)].map((
    [text, [{ dotted, faint }]],
  ) => ({ text, dash: dotted ? DOTS : undefined, opacity: faint ? 0.35 : 1 }));

/** Each run's values at the row nearest to the pointer, as far as they are on show. `name` words the place. */
export function curveReadout(
  frame: Frame,
  at: Point,
  curves: Curve[],
  scale: Scale,
  step: number,
  name: (x: number) => string,
): Mark[] {
  const { box, palette, rem } = frame;
  const [pointed] = frame.locate(...at)!;
  const nearest = (x: ArrayLike<number>) => Math.round(rowAmong(x as Floats, pointed));
  const longest = curves.reduce((best, { x }) => x[x.length - 1] > best[best.length - 1] ? x : best, curves[0]?.x);
  if (!longest) return [];
  const across = longest[nearest(longest)];
  // Of pale lines with no meaning of their own, such as an ensemble's members, only a run's first is read.
  const read = curves.filter((curve) =>
    (curve.meaning || curve === curves.find(({ run }) => run === curve.run)) &&
    nearest(curve.x) <= Math.min(curve.rowAt(step), curve.y.length - 1) && curve.x[curve.rowAt(Infinity)] >= across
  );
  if (!read.length) return [];
  const valueOf = ({ x, y }: Curve) => y[nearest(x)];
  const text = (value: number) => scale.percent ? formatShare(value, 1) : formatNumber(value - scale.floor);
  const readings = [...Map.groupBy(read, ({ run }) => run)].map(([run, own]) => (
    { name: run.label, color: runColor(palette, run), value: own.map(valueOf).map(text).join(" / ") }
  ));
  const [x] = frame.project(across, 0);
  const dots = read.flatMap((curve): Mark[] => {
    const point: Point = [curve.x[nearest(curve.x)], heightsOn(frame, [valueOf(curve)], scale)[0]];
    const color = runColor(palette, curve.run);
    return contains(frame.window, ...point)
      ? [{ kind: "dots", points: frame.project(...point), radius: 0.2 * rem, color }]
      : [];
  });
  const heading = {
    name: name(across),
    value: curveKey(read).map(({ text }) => text).join(" / "),
  };
  return [
    { kind: "line", points: [x, box.top, x, box.top + box.height], color: palette.muted, width: 1, opacity: 0.6 },
    ...dots,
    ...tooltip(frame, [x, at[1]], [heading, ...readings]),
  ];
}

/** Values as heights on the chart. Those below it run along its bottom edge. */
export function heightsOn(frame: Frame, values: ArrayLike<number>, scale: Scale): Float64Array {
  const heights = new Float64Array(values.length);
  for (let row = 0; row < values.length; row++) heights[row] = Math.max(frame.window[1][0], lifted(values[row], scale));
  return heights;
}

/** Of each pixel's worth of a line, keep the two extremes: a jittering curve is costly to stroke in full. */
function envelope(points: number[]): number[] {
  const kept: number[] = [];
  for (let i = 0; i < points.length;) {
    let [top, bottom, next] = [i, i, i + 2];
    for (; points[next] - points[i] < 1.5; next += 2) {
      if (points[next + 1] < points[top + 1]) top = next;
      if (points[next + 1] > points[bottom + 1]) bottom = next;
    }
    for (const index of new Set([Math.min(top, bottom), Math.max(top, bottom)])) {
      kept.push(points[index], points[index + 1]);
    }
    i = next;
  }
  return kept;
}

export function curveMarks(frame: Frame, curves: Curve[], scale: Scale, step: number, showsFuture = false): Mark[] {
  const [lines, heads]: Mark[][] = [[], []];
  for (const { run, x, dotted, faint, ...curve } of curves) {
    const y = heightsOn(frame, curve.y, scale);
    const row = curve.rowAt(step);
    const color = runColor(frame.palette, run);
    // Dots need more weight than a line to carry as far.
    const width = (dotted ? 1.15 : 0.75) * lineWidth(frame);
    const dash = dotted ? DOTS.map((length) => length * width) : runDash(run, width);
    if (row < y.length - 1 && showsFuture) {
      lines.push({ kind: "line", points: envelope(linePoints(frame, x, y, row)), color, width, dash, opacity: 0.18 });
    }
    const opacity = faint ? 0.25 : 0.9;
    lines.push({ kind: "line", points: envelope(linePoints(frame, x, y, 0, row)), color, width, dash, opacity });
    const head: Point = [valueAt(x, row), valueAt(y, row)];
    if (!dotted && contains(frame.window, ...head)) {
      heads.push(headMark(frame, run, frame.project(...head), 0.25));
    }
  }
  return [...lines, ...heads];
}
