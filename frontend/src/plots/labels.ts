/** Names at the heads of lines, placed so that they cover neither each other nor the heads. */

import { shortened } from "../format.ts";
import type { Point } from "../geometry.ts";
import type { Frame } from "./frame.ts";
import type { Box, Mark } from "./marks.ts";
import { textWidth } from "./paint.ts";

export interface Named {
  at: Point;
  text: string;
  color: string;
}

const MAX_LETTERS = 28;

export const overlap = (a: Box, b: Box): number =>
  Math.max(0, Math.min(a.left + a.width, b.left + b.width) - Math.max(a.left, b.left)) *
  Math.max(0, Math.min(a.top + a.height, b.top + b.height) - Math.max(a.top, b.top));

export const around = ([x, y]: Point, radius: number): Box => ({
  left: x - radius,
  top: y - radius,
  width: 2 * radius,
  height: 2 * radius,
});

/** Where the page has a plot's zoom buttons. */
export const toolsRoom = ({ box, rem, hasTools }: Frame): Box => (
  { left: box.left + box.width - 8.8 * rem, top: box.top, width: 8.8 * rem, height: hasTools ? 2.5 * rem : 0 }
);

/** Where the upright text among some marks lies. */
export const textBoxes = (marks: Mark[]): Box[] =>
  marks.flatMap((mark) => {
    if (mark.kind === "group" && !mark.matrix) return [...mark.room ? [mark.room] : [], ...textBoxes(mark.marks)];
    if (mark.kind !== "text") return [];
    const width = textWidth(mark);
    const left = mark.x - width * { left: 0, center: 0.5, right: 1 }[mark.align ?? "left"];
    return [{ left, top: mark.y - mark.size / 2, width, height: mark.size }];
  });

/** The contours' values that nothing covers. */
export const clearValues = ({ values = [] }: Frame, covers: Box[]): Mark[] =>
  values.filter(({ place }) => !covers.some((cover) => overlap(place, cover))).map(({ mark }) => mark);

/** `taken` are boxes to keep clear; `lines` are points that are better not covered. */
export function labelMarks(frame: Frame, named: Named[], taken: Box[] = [], lines: number[][] = []): Mark[] {
  const { rem, box, palette } = frame;
  const font = { size: 0.97 * rem, weight: 650 };
  const [height, gap] = [1.15 * rem, 0.8 * rem];
  const blocked = [...frame.taken ?? [], ...taken, ...named.map(({ at }) => around(at, 0.5 * rem))];
  const placed: Box[] = [];
  return named.flatMap(({ at, color, text: whole }) => {
    const text = shortened(whole, MAX_LETTERS);
    const width = textWidth({ ...font, text });
    let best = { cost: Infinity, left: 0, top: 0, width, height };
    for (let rows = 0; rows <= named.length + 3 && best.cost > rows; rows++) {
      for (const [side, sign] of [[1, 1], [-1, -1], [1, -1], [-1, 1]]) {
        const place = {
          left: side > 0 ? at[0] + gap : at[0] - gap - width,
          top: at[1] + (sign * rows - 0.5) * height,
          width,
          height,
        };
        const covered = blocked.reduce(
          (sum, other) => sum + overlap(place, other),
          width * height - overlap(place, box),
        );
        const cost = covered + rows + (side < 0 ? 0.3 : 0) + (crosses(place, lines) ? 2.5 : 0);
        if (cost < best.cost) best = { ...place, cost };
      }
    }
    // With no room for both names, the marker alone tells this line from the others.
    if (placed.some((other) => overlap(best, other) > 1)) return [];
    placed.push(best);
    blocked.push(best);
    const y = best.top + height / 2;
    const label: Mark = { kind: "text", text, x: best.left, y, color, halo: palette.low, ...font };
    if (Math.abs(y - at[1]) < 1.5 * height) return [label];
    const near = best.left > at[0] ? best.left - 0.15 * rem : best.left + width + 0.15 * rem;
    return [{ kind: "line", points: [...at, near, y], color, width: rem / 20, opacity: 0.6 }, label];
  });
}

function crosses({ left, top, width, height }: Box, lines: number[][]): boolean {
  return lines.some((points) => {
    for (let i = 0; i < points.length; i += 2) {
      if (points[i] > left && points[i] < left + width && points[i + 1] > top && points[i + 1] < top + height) {
        return true;
      }
    }
    return false;
  });
}
