/** What the painters of vector files share: marks as paths, and the measures that a canvas takes for granted. */

import type { Area, Box, Dots, Label, Line, Picture, Shape } from "./marks.ts";
import { blankCanvas, paint } from "./paint.ts";

const probe = blankCanvas(1, 1);

export const rounded = (value: number): number => +value.toFixed(2);

function pathThrough(points: number[], close: boolean): string {
  let [path, down] = ["", false];
  for (let i = 0; i <= points.length; i += 2) {
    const drawn = Number.isFinite(points[i]) && Number.isFinite(points[i + 1]);
    if (drawn) path += `${down ? "L" : "M"}${rounded(points[i])} ${rounded(points[i + 1])}`;
    else if (down && close) path += "Z";
    down = drawn;
  }
  return path;
}

function discs({ points, radius }: Dots): string {
  const [r, across] = [rounded(radius), 2 * rounded(radius)];
  let path = "";
  for (let i = 0; i < points.length; i += 2) {
    const from = pathThrough([points[i] - r, points[i + 1]], false);
    if (from) path += `${from}a${r} ${r} 0 0 0 ${across} 0a${r} ${r} 0 0 0 ${-across} 0Z`;
  }
  return path;
}

/** The shapes that draw a mark, bottom first. */
export function shapesOf(mark: Line | Area | Dots | Shape): Shape[] {
  if (mark.kind === "shape") return [mark];
  const path = mark.kind === "dots" ? discs(mark) : pathThrough(mark.points, mark.kind === "area");
  const shape: Shape = { kind: "shape", path, color: mark.color, opacity: mark.opacity };
  if (!path) return [];
  if (mark.kind === "line") return [{ ...shape, stroke: { width: mark.width, join: "bevel", dash: mark.dash } }];
  if (mark.kind === "dots" || !mark.outline) return [shape];
  return [{ ...shape, color: mark.outline.color, stroke: { width: 2 * mark.outline.width, join: "round" } }, shape];
}

/** Any CSS colour as #rrggbb and an opacity, the one form that every reader takes. */
export function plainInk(color: string, opacity = 1): [string, number] {
  probe.clearRect(0, 0, 1, 1);
  probe.fillStyle = color;
  probe.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = probe.getImageData(0, 0, 1, 1).data;
  const hex = [red, green, blue].map((part) => part.toString(16).padStart(2, "0")).join("");
  return ["#" + hex, +(opacity * alpha / 255).toFixed(3)];
}

/** A label's text without the characters that XML forbids, and with line breaks as spaces, as a canvas shows them. */
export const printable = ({ text }: Label): string => text.toWellFormed().replace(/[\p{Cc}\ufffe\uffff]/gu, " ");

/** The part of a picture that shows, as a PNG at its final resolution, so that no reader resamples it its own way. */
export function bitmapOf(picture: Picture, scale: number): { box: Box; png: string } {
  const box = picture.clip ?? picture.box;
  const [width, height] = [box.width, box.height].map((size) => Math.max(1, Math.round(size * scale)));
  const context = blankCanvas(width, height);
  context.scale(width / box.width, height / box.height);
  context.translate(-box.left, -box.top);
  paint(context, [picture]);
  return { box, png: context.canvas.toDataURL() };
}
