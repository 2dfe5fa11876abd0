/** A map's cells: gathered from its tiles, and drawn as a picture. */

import type { Window } from "../../geometry.ts";
import type { Frame } from "../../plots/frame.ts";
import type { Mark } from "../../plots/marks.ts";
import { blankCanvas } from "../../plots/paint.ts";
import type { Rgb } from "./colors.ts";

/** Gives a function that takes a pass's tiles in order, and returns its whole fields with the last of them. */
export function gatherer(): (cells: number, offset: number, fields: Uint8Array[]) => Uint8Array[] | null {
  let whole: Uint8Array[] = [];
  return (cells, offset, fields) => {
    if (offset === 0) whole = fields.map(() => new Uint8Array(cells));
    fields.forEach((field, index) => whole[index].set(field, offset));
    return offset + fields[0].length === cells ? whole : null;
  };
}

/** Each cell is coloured by its kind and its level. The rows come lowest first. */
export function raster(
  columns: number,
  kinds: Uint8Array,
  levels: Uint8Array,
  colorsOf: (kind: number) => (level: number) => Rgb,
): HTMLCanvasElement {
  const rows = kinds.length / columns;
  const context = blankCanvas(columns, rows);
  const image = context.createImageData(columns, rows);
  const pixels = new Uint32Array(image.data.buffer);
  const tables: Uint32Array[] = [];
  const tableOf = (kind: number) => {
    const [colorAt, bytes] = [colorsOf(kind), new Uint8ClampedArray(4 * 256).fill(255)];
    for (let level = 0; level < 256; level++) bytes.set(colorAt(level), 4 * level);
    return new Uint32Array(bytes.buffer);
  };
  for (let row = 0, cell = 0; row < rows; row++) {
    for (let pixel = (rows - 1 - row) * columns, end = pixel + columns; pixel < end; pixel++, cell++) {
      pixels[pixel] = (tables[kinds[cell]] ??= tableOf(kinds[cell]))[levels[cell]];
    }
  }
  context.putImageData(image, 0, 0);
  return context.canvas;
}

/** The cells of a map of this window, whose outer cells are centred on its edges. */
export function rasterMark(frame: Frame, source: HTMLCanvasElement, [xs, ys]: Window): Mark {
  const [[left, top], [right, bottom]] = [frame.project(xs[0], ys[1]), frame.project(xs[1], ys[0])];
  const [across, down] = [(right - left) / (source.width - 1), (bottom - top) / Math.max(1, source.height - 1)];
  const box = {
    left: left - across / 2,
    top: top - down / 2,
    width: right - left + across,
    height: bottom - top + down,
  };
  return { kind: "picture", source, box, clip: frame.box, smooth: across < 3 };
}

/** The cell of such a map that a point is in. */
export function cellAt(window: Window, size: number, point: number[]): number | null {
  const places = point.map((value, axis) => {
    const [low, high] = window[axis];
    return Math.round((value - low) / (high - low) * (size - 1));
  });
  return places.every((place) => place >= 0 && place < size) ? places[0] + size * (places[1] ?? 0) : null;
}
