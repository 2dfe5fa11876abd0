/** Ties the overlay to a Plotly figure: where each point of the data lands, in pixels. */

import { type Point, widened, type Window } from "../geometry.ts";
import type { Palette } from "../state/theme.ts";
import { valueAt } from "../state/tracks.ts";
import type { Box, Mark } from "./marks.ts";

/** The room and the look that a figure is drawn for: the screen, or a still. */
export interface Sheet {
  width: number;
  height: number;
  rem: number;
  palette: Palette;
  /** True on the page, where buttons lie over the plot. */
  hasTools?: boolean;
}

export interface Frame extends Sheet {
  /** The data in view, and the pixels that it fills. */
  window: Window;
  box: Box;
  /** False when the window is draped over a 3D surface. */
  flat: boolean;
  project(x: number, y: number): Point;
  /** The data under a pixel, if there is any. */
  locate(px: number, py: number): Point | null;
  /** The data that is drawn nearest to a pixel with none under it. */
  nearest?(px: number, py: number): Point;
  /** Whether a hill stands between a point and the viewer. */
  hides?(x: number, y: number): boolean;
  /** Where the backdrop has text, which other labels keep clear of. */
  taken?: Box[];
  /** The values on contours. Each is drawn only while no other text needs its place. */
  values?: { mark: Mark; place: Box }[];
}

export const span = ([low, high]: Point): number => high - low;

export const contains = ([xs, ys]: Window, x: number, y: number): boolean =>
  x >= xs[0] && x <= xs[1] && y >= ys[0] && y <= ys[1];

/** The data under a pixel, if that is in view. */
export function pointUnder(frame: Frame, at: Point | null): Point | null {
  const point = at && frame.locate(...at);
  return point && contains(frame.window, ...point) ? point : null;
}

/** The box inside margins given in rem. */
export function boxWithin(
  { width, height, rem }: Sheet,
  left: number,
  top: number,
  right: number,
  bottom: number,
): Box {
  const [l, t, r, b] = [left, top, right, bottom].map((margin) => Math.round(margin * rem));
  return { left: l, top: t, width: Math.max(10, width - l - r), height: Math.max(10, height - t - b) };
}

export function flatFrame(sheet: Sheet, box: Box, window: Window): Frame {
  const [[x0], [, y1]] = window;
  const [perX, perY] = [box.width / span(window[0]), box.height / span(window[1])];
  return {
    ...sheet,
    window,
    box,
    flat: true,
    project: (x, y) => [box.left + (x - x0) * perX, box.top + (y1 - y) * perY],
    locate: (px, py) => [x0 + (px - box.left) / perX, y1 - (py - box.top) / perY],
  };
}

/** Whether equal scales would squeeze a window to a sliver. */
export const isLopsided = ([xs, ys]: Window): boolean => span(xs) > 4 * span(ys) || span(ys) > 4 * span(xs);

/** The largest part of a box that shows a window at equal scales. */
export function shapedLike(window: Window, box: Box): Box {
  const shape = span(window[0]) / span(window[1]);
  const [width, height] = [Math.min(box.width, box.height * shape), Math.min(box.height, box.width / shape)].map(
    Math.round,
  );
  return { left: box.left + (box.width - width >> 1), top: box.top + (box.height - height >> 1), width, height };
}

/** Widen a window to fill a box at equal scales, so that right angles look right. */
export const filling = (window: Window, box: Box): Window => widened(window, box.width / box.height);

/** The shares of a segment at which it enters and leaves the window (Liang and Barsky). */
function crossing([xs, ys]: Window, x: number, y: number, dx: number, dy: number): Point | null {
  let [enter, leave] = [0, 1];
  for (const [along, room] of [[-dx, x - xs[0]], [dx, xs[1] - x], [-dy, y - ys[0]], [dy, ys[1] - y]]) {
    if (along < 0) enter = Math.max(enter, room / along);
    else if (along > 0) leave = Math.min(leave, room / along);
    else if (!(room >= 0 && along === 0)) return null;
  }
  return enter <= leave ? [enter, leave] : null;
}

/** Points nearer than this many pixels to the last one drawn add nothing. */
const GRAIN = 1.2;

/**
 * A line's points for the rows `from` to `to`, which may have fractions: cut to the window, and thinned.
 * `hidden` receives, for each pair, whether a hill hides it.
 */
export function linePoints(
  frame: Frame,
  xs: ArrayLike<number>,
  ys: ArrayLike<number>,
  from = 0,
  to = xs.length - 1,
  hidden?: boolean[],
): number[] {
  const points: number[] = [];
  const add = (x: number, y: number, always: boolean) => {
    const [px, py] = frame.project(x, y);
    const moved = Math.abs(px - points[points.length - 2]) + Math.abs(py - points[points.length - 1]);
    if (!always && moved < GRAIN) return;
    if (hidden && frame.hides) hidden[points.length / 2] = frame.hides(x, y);
    points.push(px, py);
  };
  let x = valueAt(xs, from);
  let y = valueAt(ys, from);
  let inside = contains(frame.window, x, y);
  if (inside) add(x, y, true);
  for (let row = Math.floor(from) + 1; row < to + 1; row++) {
    const nextX = row <= to ? xs[row] : valueAt(xs, to);
    const nextY = row <= to ? ys[row] : valueAt(ys, to);
    const nextInside = contains(frame.window, nextX, nextY);
    if (inside && nextInside) add(nextX, nextY, row >= to);
    else {
      const shares = crossing(frame.window, x, y, nextX - x, nextY - y);
      if (shares && !inside) points.push(NaN, NaN);
      for (const share of shares ?? []) add(x + share * (nextX - x), y + share * (nextY - y), true);
    }
    x = nextX;
    y = nextY;
    inside = nextInside;
  }
  return points;
}

/** Of all ways to put some cells in rows, the one that gives them the most `size`. */
export const bestGrid = <Cell extends { size: number }>(count: number, cell: (columns: number, rows: number) => Cell) =>
  Array.from({ length: count }, (_, index) => ({ columns: index + 1, rows: Math.ceil(count / (index + 1)) }))
    .map((grid) => ({ ...grid, ...cell(grid.columns, grid.rows) }))
    .reduce((best, other) => other.size > best.size ? other : best);
