/** The small print on a surface: its axes' names, what its shades mean, and the loss under the pointer. */

import { formatNumber, formatPoint } from "../format.ts";
import type { Grid } from "../generated.ts";
import type { Point } from "../geometry.ts";
import { nearestNode } from "./contours.ts";
import { type Frame, span } from "./frame.ts";
import type { Label, Mark } from "./marks.ts";
import { textWidth } from "./paint.ts";

export const smallPrint = (
  { rem, palette }: Frame,
  text: string,
  x: number,
  y: number,
  align?: Label["align"],
): Label => (
  { kind: "text", text, x, y, align, size: 0.87 * rem, color: palette.ink }
);

export function axisNames(frame: Frame, [x, y]: [string, string]): Mark[] {
  const { box, rem } = frame;
  if (!frame.flat) return [];
  return [
    smallPrint(frame, x, box.left + box.width - 0.5 * rem, box.top + box.height - 0.8 * rem, "right"),
    smallPrint(frame, y, box.left + 0.5 * rem, box.top + 0.8 * rem),
  ];
}

/** The loss under the pointer, or else which shade is low. */
export function lossKey(frame: Frame, grid: Grid, pointer: Point | null): Mark[] {
  const { box, rem, palette } = frame;
  const node = pointer && nearestNode(grid, pointer);
  const [left, y] = [box.left + 0.5 * rem, box.top + box.height - 1.1 * rem];
  const marks: Mark[] = [];
  let x = left + 0.45 * rem;
  const write = (text: string) => {
    const label = smallPrint(frame, text, x, y);
    marks.push(label);
    x += textWidth(label) + 0.45 * rem;
  };
  const block = (
    from: number,
    to: number,
    half: number,
  ) => [from, y - half, to, y - half, to, y + half, from, y + half];
  if (node) write(`loss ${formatNumber(node.loss, 4)} at ${formatPoint(...node.at, span(frame.window[0]))}`);
  else if (!grid.loss.some(Number.isFinite)) write("The function has no value here");
  else {
    write("loss");
    const outline = { color: palette.ridge, width: 0.6 };
    for (const [color, text] of [[palette.low, "low"], [palette.high, "high"]]) {
      marks.push({ kind: "area", points: block(x, x + 0.7 * rem, 0.35 * rem), color, outline });
      x += 0.95 * rem;
      write(text);
    }
  }
  return [{ kind: "area", points: block(left, x, 0.7 * rem), color: palette.page, opacity: 0.85 }, ...marks];
}
