/** The surface as a contour map, and reading values off its grid. */

import type { Grid } from "../generated.ts";
import type { Point, Window } from "../geometry.ts";
import { boxWithin, contains, flatFrame, type Sheet, span } from "./frame.ts";
import type { Box } from "./marks.ts";
import { memoized } from "./memo.ts";
import { type Backdrop, flatLayout } from "./plotly.ts";

export const LEVELS = 20;

export const contourBox = (sheet: Sheet): Box => boxWithin(sheet, 2.7, 0.1, 0.6, 1.6);

export const nodes = ([low, high]: Point, count: number): number[] =>
  Array.from({ length: count }, (_, index) => low + (high - low) * index / (count - 1));

/** The same rows each time, so that Plotly can tell that they have not changed. */
const rowsOf = memoized(({ height, size }: Grid) =>
  Array.from({ length: size }, (_, row) => height.subarray(row * size, (row + 1) * size))
);

export function contourBackdrop(sheet: Sheet, window: Window, grid: Grid | null): Backdrop {
  const frame = flatFrame(sheet, contourBox(sheet), window);
  const { low, high, contour } = sheet.palette;
  const data = grid
    ? [{
      type: "contour",
      z: rowsOf(grid),
      x0: grid.window[0][0],
      dx: span(grid.window[0]) / (grid.size - 1),
      y0: grid.window[1][0],
      dy: span(grid.window[1]) / (grid.size - 1),
      autocontour: false,
      contours: { start: 1 / LEVELS, end: 1 - 0.5 / LEVELS, size: 1 / LEVELS },
      colorscale: [[0, low], [1, high]],
      line: { color: contour, width: sheet.rem / 20 },
      showscale: false,
      connectgaps: false,
    }]
    : [];
  const edge = { showline: true, mirror: true, linecolor: sheet.palette.rule };
  return { frame, data, layout: flatLayout(frame, edge, edge) };
}

/** A point's place in the grid, in nodes. */
const place = ({ window, size }: Grid, point: Point): number[] =>
  point.map((value, axis) => Math.max(0, Math.min(1, (value - window[axis][0]) / span(window[axis]))) * (size - 1));

/** The node nearest to a point, and the loss there. */
export function nearestNode(grid: Grid, point: Point): { at: Point; loss: number } | null {
  if (!contains(grid.window, ...point)) return null;
  const [column, row] = place(grid, point).map(Math.round);
  const at = [column, row].map((node, axis) => grid.window[axis][0] + span(grid.window[axis]) * node / (grid.size - 1));
  return { at: at as Point, loss: grid.loss[row * grid.size + column] };
}

export function heightAt(grid: Grid, x: number, y: number): number {
  const [across, up] = place(grid, [x, y]);
  const [column, row] = [Math.min(Math.floor(across), grid.size - 2), Math.min(Math.floor(up), grid.size - 2)];
  const along = (index: number) =>
    grid.height[index] + (across - column) * (grid.height[index + 1] - grid.height[index]);
  const [below, above] = [along(row * grid.size + column), along((row + 1) * grid.size + column)];
  return below + (up - row) * (above - below) || 0;
}
