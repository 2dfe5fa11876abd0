/** The colours of classes and weights, and small images made of them. They keep clear of the first runs' colours. */

import { blankCanvas } from "./paint.ts";

export type Ink = [red: number, green: number, blue: number];

const CLASS_INKS: Ink[] = [[128, 96, 200], [226, 160, 24], [30, 160, 165], [214, 84, 110]];

/** Past the first few, hues a golden angle apart. */
export const classInk = (index: number): Ink =>
  CLASS_INKS[index] ??
    [0, 1, 2].map((channel) => Math.round(140 + 80 * Math.cos(2.4 * index + 2.094 * channel))) as Ink;

/** From the first class's colour at 0 to the second's at 1. */
export const blendedInk = (share: number): Ink =>
  CLASS_INKS[0].map((low, channel) => Math.round(low + share * (CLASS_INKS[1][channel] - low))) as Ink;

export const hex = (ink: Ink): string => "#" + ink.map((level) => level.toString(16).padStart(2, "0")).join("");

/** `pixel` gives an ink and its opacity. The page shows through, so one image serves both themes. */
export function image(
  width: number,
  height: number,
  pixel: (column: number, row: number) => [Ink, number],
): HTMLCanvasElement {
  const [context, pixels] = [blankCanvas(width, height), new ImageData(width, height)];
  const { data } = pixels;
  for (let at = 0; at < width * height; at++) {
    const [ink, opacity] = pixel(at % width, Math.floor(at / width));
    for (let channel = 0; channel < 3; channel++) data[4 * at + channel] = ink[channel];
    data[4 * at + 3] = 255 * opacity;
  }
  context.putImageData(pixels, 0, 0);
  return context.canvas;
}
