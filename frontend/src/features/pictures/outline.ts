/** Text as outlines. A page cannot read the system's fonts, so it draws the text large and traces its edges. */

import { contours } from "d3-contour";
import simplify from "simplify-js";
import { blankCanvas } from "../../plots/paint.ts";

const TRACED_SIZE = 160;
const MARGIN = 2;
/** How far an outline may stray, in traced pixels. */
const TOLERANCE = 0.15;

const ruler = blankCanvas(1, 1);

/** An area's points, for text that starts at (x, baseline). `font` gives the CSS font at a size. */
export function outline(text: string, font: (size: number) => string, size: number, x: number, baseline: number) {
  // Long text is traced smaller, to stay within the largest canvas.
  const traced = Math.min(TRACED_SIZE, 12_000 / text.length);
  ruler.font = font(traced);
  const ink = ruler.measureText(text);
  const [left, above, right, below] = [
    ink.actualBoundingBoxLeft,
    ink.actualBoundingBoxAscent,
    ink.actualBoundingBoxRight,
    ink.actualBoundingBoxDescent,
  ].map((reach) => Math.ceil(reach) + MARGIN);
  const [width, height] = [left + right, above + below];
  const context = blankCanvas(width, height);
  context.font = font(traced);
  context.fillText(text, left, above);
  const { data } = context.getImageData(0, 0, width, height);
  const cover = new Uint8Array(width * height).map((_, pixel) => data[4 * pixel + 3]);
  // Holes wind the other way, so they stay open when filled.
  const rings: number[][][] = contours().size([width, height]).contour(cover as never, 127.5).coordinates.flat();
  const shrink = size / traced;
  return rings.flatMap((ring) => [
    ...simplify(ring.map(([x, y]) => ({ x, y })), TOLERANCE, true).flatMap((
      point,
    ) => [x + (point.x - left) * shrink, baseline + (point.y - above) * shrink]),
    NaN,
    NaN,
  ]);
}
