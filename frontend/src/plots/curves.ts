/** Curves against the timeline: their axes, and their marks. */

import { formatNumber, powerOfTen } from "../format.ts";
import type { Run } from "../generated.ts";
import type { Point, Window } from "../geometry.ts";
import { runColor } from "../state/theme.ts";
import { valueAt } from "../state/tracks.ts";
import { boxWithin, contains, flatFrame, type Frame, linePoints, type Sheet } from "./frame.ts";
import { type Mark, runDash } from "./marks.ts";
import { headMark, lineWidth } from "./paths.ts";
import { type Backdrop, flatLayout } from "./plotly.ts";

export interface Curve {
  run: Run;
  x: ArrayLike<number>;
  y: ArrayLike<number>;
  /** The row that it has reached at a step. */
  rowAt(step: number): number;
  dotted?: boolean;
  /** Pale, where an average or a cloud's bands say more. */
  faint?: boolean;
  /** Only its first value counts toward the axis, so that one blow-up does not flatten the rest. */
  runaway?: boolean;
}

/** How values become heights on the chart. */
export interface Scale {
  log: boolean;
  /** A log axis shows the gap to this. */
  floor: number;
  /** Whether a linear axis reads in percent. */
  percent?: boolean;
}

/** A log axis goes no further than this below its top: the rest is rounding. */
const MAX_DECADES = 14;

const lifted = (value: number, { log, floor }: Scale): number => log ? Math.log10(Math.max(value - floor, 0)) : value;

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
  if (!scale.log) {
    const margin = (high - low || Math.abs(high) || 1) / 25;
    return [across, [low - margin, high + margin]];
  }
  const top = high > scale.floor ? Math.ceil(2 * lifted(high, scale) + 0.1) / 2 : 0;
  const bottom = Math.max(top - MAX_DECADES, Math.floor(2 * lifted(low, scale) - 0.1) / 2);
  return [across, [Math.min(bottom, top - 1), top]];
}

/** An axis that holds few powers of ten gets their doubles and halves too, or it could not be read. */
function logTicks(decades: number[], [low, high]: Point): object {
  if (high - low > 1.5 || Math.abs(low) > 2 || Math.abs(high) > 3) {
    return { tickvals: decades, ticktext: decades.map((power) => power ? powerOfTen(power) : "1") };
  }
  const values = [0, 1, 2].flatMap((up) => [1, 2, 5].map((times) => times * 10 ** (Math.floor(low) + up)));
  return { tickvals: values.map(Math.log10), ticktext: values.map((value) => formatNumber(value)) };
}

export function curveBackdrop(
  sheet: Sheet,
  window: Window,
  log: boolean,
  axes: { x?: object; y?: object } = {},
): Backdrop {
  const frame = flatFrame(sheet, boxWithin(sheet, 2.9, 0.5, 1.2, 1.6), window);
  const [bottom, top] = [Math.ceil(window[1][0]), Math.floor(window[1][1])];
  const stride = Math.ceil((top - bottom + 1) / Math.max(2, frame.box.height / sheet.rem / 1.9));
  const decades = Array.from({ length: log ? top - bottom + 1 : 0 }, (_, index) => bottom + index).filter((power) =>
    power % stride === 0
  );
  const ticks = log ? logTicks(decades, window[1]) : { exponentformat: "e" };
  const xaxis = {
    showline: true,
    linecolor: sheet.palette.rule,
    nticks: Math.max(4, Math.round(frame.box.width / sheet.rem / 4)),
  };
  return {
    frame,
    data: [],
    layout: flatLayout(frame, { ...xaxis, ...axes.x }, {
      showgrid: true,
      ticks: "",
      ticklabelstandoff: 4,
      ...ticks,
      ...axes.y,
    }),
  };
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
    const dash = dotted ? [1.3 * width, width] : runDash(run, width);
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
