/** Panning and zooming a window on the data. */

import type { Point, Window } from "../geometry.ts";
import { type Frame, span } from "./frame.ts";

const FARTHEST = 1e9;
/** Past this share of the coordinates' size, neighbouring pixels would round to one number. */
const FINEST = 1e-11;

const usable = (window: Window): boolean =>
  window.every(([low, high]) =>
    high - low > FINEST * Math.max(Math.abs(low), Math.abs(high), 1e-3) && high < FARTHEST && low > -FARTHEST
  );

const changed = (window: Window, change: (end: number, axis: number) => number): Window => {
  const next = window.map((ends, axis) => ends.map((end) => change(end, axis))) as Window;
  return usable(next) ? next : window;
};

export function panned(window: Window, { box }: Frame, at: Point, from: Point): Window {
  const shares = [(from[0] - at[0]) / box.width, (at[1] - from[1]) / box.height];
  return changed(window, (end, axis) => end + shares[axis] * span(window[axis]));
}

/** Zoom about a pixel, or about the middle. */
export function zoomed(window: Window, { box }: Frame, factor: number, at?: Point): Window {
  const shares = at ? [(at[0] - box.left) / box.width, 1 - (at[1] - box.top) / box.height] : [0.5, 0.5];
  return changed(window, (end, axis) => {
    const fixed = window[axis][0] + shares[axis] * span(window[axis]);
    return fixed + (end - fixed) * factor;
  });
}

/** The shortest number that is within a tenth of a pixel of a coordinate. */
export function tidy(point: Point, { window, box }: Frame): Point {
  const pixel = Math.min(span(window[0]) / box.width, span(window[1]) / box.height);
  const decimals = Math.min(20, Math.max(0, Math.ceil(-Math.log10(pixel / 5))));
  return [+point[0].toFixed(decimals), +point[1].toFixed(decimals)];
}
