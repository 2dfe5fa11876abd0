/** Draws marks on a canvas. */

import { hasTex } from "../words.ts";
import { boxPath, type Mark } from "./marks.ts";
import { fontOf, RENDERING, withTexSet } from "./text.ts";

type Context = CanvasRenderingContext2D;

export { textWidth } from "./text.ts";

function trace(context: Context, points: number[], close: boolean): void {
  context.beginPath();
  for (let i = 0; i < points.length; i += 2) {
    if (Number.isNaN(points[i])) continue;
    if (i === 0 || Number.isNaN(points[i - 2])) context.moveTo(points[i], points[i + 1]);
    else context.lineTo(points[i], points[i + 1]);
    if (close && !Number.isFinite(points[i + 2])) context.closePath();
  }
}

function paintOne(context: Context, mark: Mark): void {
  if (mark.kind === "group") {
    if (mark.matrix) context.transform(...mark.matrix);
    if (mark.clip) context.clip(new Path2D(mark.clip));
    return paint(context, mark.marks);
  }
  context.globalAlpha = mark.opacity ?? 1;
  if (mark.kind !== "picture") context.strokeStyle = context.fillStyle = mark.color;
  switch (mark.kind) {
    case "line":
      trace(context, mark.points, false);
      context.lineWidth = mark.width;
      context.lineJoin = "bevel";
      context.setLineDash(mark.dash ?? []);
      return context.stroke();
    case "area":
      trace(context, mark.points, true);
      if (mark.outline) {
        context.strokeStyle = mark.outline.color;
        context.lineWidth = 2 * mark.outline.width;
        context.stroke();
      }
      return context.fill();
    case "dots":
      for (let i = 0; i < mark.points.length; i += 2) {
        context.beginPath();
        context.arc(mark.points[i], mark.points[i + 1], mark.radius, 0, 2 * Math.PI);
        context.fill();
      }
      return;
    case "shape":
      if (!mark.stroke) return context.fill(new Path2D(mark.path));
      context.lineWidth = mark.stroke.width;
      context.lineJoin = mark.stroke.join;
      context.setLineDash(mark.stroke.dash ?? []);
      return context.stroke(new Path2D(mark.path));
    case "text":
      if (hasTex(mark.text)) return paint(context, withTexSet(mark));
      if (mark.face) context.textBaseline = "alphabetic";
      context.font = fontOf(mark);
      context.textAlign = mark.align ?? "left";
      if (mark.halo) {
        context.strokeStyle = mark.halo;
        context.lineWidth = mark.size / 4;
        context.strokeText(mark.text, mark.x, mark.y);
      }
      return context.fillText(mark.text, mark.x, mark.y);
    case "picture": {
      const { box, clip = box } = mark;
      context.clip(new Path2D(boxPath(clip)));
      context.imageSmoothingEnabled = mark.smooth ?? false;
      return context.drawImage(mark.source, box.left, box.top, box.width, box.height);
    }
  }
}

export function paint(context: Context, marks: Mark[]): void {
  context.lineJoin = "round";
  context.textBaseline = "middle";
  context.textRendering = RENDERING;
  for (const mark of marks) {
    context.save();
    paintOne(context, mark);
    context.restore();
  }
}

/** A new canvas of the given size in pixels. It is kept in main memory, where reading it back is quick. */
export const blankCanvas = (width: number, height: number): Context =>
  Object.assign(document.createElement("canvas"), { width, height }).getContext("2d", { willReadFrequently: true })!;
