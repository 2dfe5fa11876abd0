export type Point = [number, number];
/** A rectangle of the data: [[x0, x1], [y0, y1]]. */
export type Window = [Point, Point];
