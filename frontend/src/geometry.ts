export type Point = [number, number];
/** A rectangle of the data: [[x0, x1], [y0, y1]]. */
export type Window = [Point, Point];

/** The least window around this one whose width is `shape` times its height. */
export function widened([[x0, x1], [y0, y1]]: Window, shape: number): Window {
  const across = Math.max(0, (y1 - y0) * shape - (x1 - x0)) / 2;
  const up = Math.max(0, (x1 - x0) / shape - (y1 - y0)) / 2;
  return [[x0 - across, x1 + across], [y0 - up, y1 + up]];
}
