/** Where a diagram's parts go in the room that it has. */

import type { Point } from "../../../geometry.ts";
import type { Box } from "../../../plots/marks.ts";
import type { Link, Unit } from "./reading.ts";

export interface Column {
  /** The middle of its units. */
  x: number;
  tiles: Box[];
  /** How many units are left out. */
  more: number;
}

export interface Layout {
  columns: Column[];
  /** The columns, with a line of text above and below. */
  box: Box;
  /** For the activation and the loss, if there is room. */
  functions: [Box, Box] | null;
}

/** In rem. */
const [LINE, LEAST_PITCH, LARGEST_TILE] = [1.3, 1.2, 4.2];
/** Where columns stand closer than this, half as many units are drawn, so that their links can be told apart. */
const CROWDED = { rem: 4.2, ofHeight: 0.14 };
const FUNCTION = { width: 9.5, height: 5.6 };
const MOST_UNITS = 16;

/** The two small plots go beside the network in a wide room, and beneath it in a tall one. */
function split(room: Box, columns: number, rem: number): [Box, Layout["functions"]] {
  const [width, height] = [FUNCTION.width * rem, FUNCTION.height * rem];
  const fitsBeside = room.width - width > Math.max(room.height, 5.5 * rem * columns) && room.height > 2.2 * height;
  if (fitsBeside) {
    const tall = Math.min(1.6 * height, room.height / 2 - rem / 2);
    const at = (top: number) => ({ left: room.left + room.width - width, top, width, height: tall });
    const middle = room.top + room.height / 2;
    return [{ ...room, width: room.width - width - 1.5 * rem }, [at(middle - tall - rem / 2), at(middle + rem / 2)]];
  }
  if (room.height < 4.4 * height || room.width < 2 * width) return [room, null];
  const wide = Math.min(1.3 * width, room.width / 2 - 0.6 * rem);
  const at = (left: number) => ({ left, top: room.top + room.height - height - 0.3 * rem, width: wide, height });
  const middle = room.left + room.width / 2;
  return [{ ...room, height: room.height - height - 0.6 * rem }, [
    at(middle - wide - 0.6 * rem),
    at(middle + 0.6 * rem),
  ]];
}

/** `widths` counts each column's units. `margins` are for the names of the inputs and of the outputs. */
export function layOut(room: Box, widths: number[], margins: Point, rem: number): Layout {
  const [box, functions] = split(room, widths.length, rem);
  const [top, height] = [box.top + LINE * rem, box.height - 2 * LINE * rem];
  const [across, gaps] = [box.width - margins[0] - margins[1], widths.length - 1];
  const fitting = Math.floor((height - LINE * rem) / (LEAST_PITCH * rem));
  const isCrowded = across / gaps < Math.max(CROWDED.rem * rem, CROWDED.ofHeight * height);
  const most = Math.max(2, Math.min(fitting, MOST_UNITS / (isCrowded ? 2 : 1)));
  const counts = widths.map((width) => Math.min(width, most));
  // A column that is cut short needs a line to say so.
  const free = height - (widths.some((width) => width > most) ? LINE * rem : 0);
  const sideOf = (count: number, share: number) =>
    Math.max(2, Math.min(0.84 * free / count, LARGEST_TILE * rem, share * across / widths.length));
  // Hidden units are all of one size. The few outputs may be larger.
  const sides = counts.map((count, column) => column < gaps ? sideOf(Math.max(...counts), 0.42) : sideOf(count, 0.48));
  const gap = Math.min(16 * rem, (across - sides.reduce((total, side) => total + side)) / gaps);
  let left = box.left + margins[0] + (across - sides.reduce((total, side) => total + side) - gaps * gap) / 2;
  const columns = counts.map((count, column): Column => {
    const side = sides[column];
    const pitch = Math.min(free / count, (column % gaps ? 2.4 : 1.6) * side);
    const first = top + (free - pitch * count + pitch - side) / 2;
    const tiles = Array.from(
      { length: count },
      (_, row) => ({ left, top: first + row * pitch, width: side, height: side }),
    );
    left += side + gap;
    return { x: tiles[0].left + side / 2, tiles, more: widths[column] - count };
  });
  return { columns, box, functions };
}

export const unitsOf = ({ columns }: Layout): Unit[] =>
  columns.flatMap(({ tiles }, column) => tiles.map((_, row) => ({ column, row })));

export const linksOf = (layout: Layout): Link[] =>
  unitsOf(layout).flatMap((unit) => layout.columns[unit.column - 1]?.tiles.map((_, from) => ({ ...unit, from })) ?? []);

export const tileOf = ({ columns }: Layout, { column, row }: Unit): Box => columns[column].tiles[row];

/** x, y, x, y. */
export function endsOf({ columns }: Layout, { column, row, from }: Link): number[] {
  const [before, after] = [columns[column - 1].tiles[from], columns[column].tiles[row]];
  return [before.left + before.width, before.top + before.height / 2, after.left, after.top + after.height / 2];
}

export const holds = ({ left, top, width, height }: Box, [x, y]: Point): boolean =>
  x >= left && x <= left + width && y >= top && y <= top + height;

/** The link that passes nearest a point, if any is within reach. */
export function linkNear(layout: Layout, [x, y]: Point, reach: number): Link | undefined {
  let nearest;
  for (const link of linksOf(layout)) {
    const [x0, y0, x1, y1] = endsOf(layout, link);
    const distance = Math.abs((x - x0) * (y1 - y0) - (y - y0) * (x1 - x0)) / Math.hypot(x1 - x0, y1 - y0);
    if (x > x0 && x < x1 && distance < reach) [nearest, reach] = [link, distance];
  }
  return nearest;
}
