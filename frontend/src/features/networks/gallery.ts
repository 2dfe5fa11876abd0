/** Test images, each crossed while the run takes it for another class. */

import type { Gallery, Points } from "../../generated.ts";
import type { Frame } from "../../plots/frame.ts";
import { image, type Ink } from "../../plots/inks.ts";
import type { Mark } from "../../plots/marks.ts";
import { memoized } from "../../plots/memo.ts";
import { crossMark } from "./tiles.ts";

const COLUMNS = 6;
/** Of a cell's side. */
const GAP = 0.1;

const picturesOf = memoized(({ images, image_shape: [height, width, channels], target }: Points) =>
  Array.from(target, (_, index) =>
    image(width, height, (x, y) => {
      const at = ((index * height + y) * width + x) * channels;
      return channels === 3 ? [[...images.subarray(at, at + 3)] as Ink, 1] : [[118, 130, 143], images[at] / 255];
    }))
);

export function galleryMarks(tile: Frame, points: Points, gallery: Gallery | undefined, frame: number): Mark[] {
  const [{ box, palette }, pictures] = [tile, picturesOf(points)];
  const pitch = box.width / (COLUMNS - GAP);
  const side = (1 - GAP) * pitch;
  return pictures.flatMap((source, index): Mark[] => {
    const [left, top] = [box.left + index % COLUMNS * pitch, box.top + Math.floor(index / COLUMNS) * pitch];
    const picture: Mark = { kind: "picture", source, box: { left, top, width: side, height: side } };
    if (!gallery || gallery.guess[frame * pictures.length + index] === points.target[index]) return [picture];
    const corner: [number, number] = [left + 0.82 * side, top + 0.18 * side];
    return [
      { ...picture, opacity: 0.45 },
      { kind: "dots", points: corner, radius: 0.2 * side, color: palette.page },
      crossMark(tile, [corner], 0.1 * side),
    ];
  });
}
