/** A run's predictions over two inputs. */

import type { Boundary } from "../../generated.ts";
import type { Frame } from "../../plots/frame.ts";
import { blendedInk, classInk, image } from "../../plots/inks.ts";
import { levelLine } from "../../plots/levelLine.ts";
import type { Mark } from "../../plots/marks.ts";
import { memoized } from "../../plots/memo.ts";

const EVEN = 127.5;
const STRONGEST = 0.42;

/** A node's likeliest value before it was rounded to a byte. Rounding makes stairs of an edge on a gentle slope. */
function unrounded(size: number, value: Uint8Array, node: number): number {
  const [across, up] = [node % size, Math.floor(node / size)].map((at) => Math.min(2, at, size - 1 - at));
  let sum = 0;
  for (let row = -up; row <= up; row++) {
    for (let column = -across; column <= across; column++) sum += value[node + row * size + column];
  }
  const mean = sum / ((2 * across + 1) * (2 * up + 1));
  return Math.max(value[node] - 0.499, Math.min(value[node] + 0.499, mean));
}

const drawing = (classifies: boolean) =>
  memoized(({ size, value: allValues, label: allLabels }: Boundary, frame: number) => {
    const cut = (all: Uint8Array) => all.subarray(frame * size * size, (frame + 1) * size * size);
    const [value, label] = [cut(allValues), allLabels && cut(allLabels)];
    const source = image(size, size, (column, row) => {
      const node = (size - 1 - row) * size + column;
      if (!classifies) return [blendedInk(value[node] / 255), 0.6];
      if (label) return [classInk(label[node]), STRONGEST * (value[node] / 255) ** 2];
      return [classInk(+(value[node] > EVEN)), STRONGEST * Math.abs(value[node] / EVEN - 1)];
    });
    if (!classifies) return { source, edge: [] };
    if (!label) {
      const field = Array.from(value, (_, node) => unrounded(size, value, node) - EVEN);
      return { source, edge: levelLine(size, size, (node) => field[node]) };
    }
    const lead = (of: number) => (node: number) => (label[node] === of ? 1 : -1) * Math.max(value[node] - EVEN, 4);
    return { source, edge: [...new Set(label)].flatMap((of) => levelLine(size, size, lead(of))) };
  });

const [drawnValues, drawnClasses] = [drawing(false), drawing(true)];

export function boundaryMarks(
  { box, palette, rem }: Frame,
  boundary: Boundary,
  frame: number,
  classifies: boolean,
): Mark[] {
  const { source, edge } = (classifies ? drawnClasses : drawnValues)(boundary, frame);
  const [across, up] = [box.width, box.height].map((length) => length / (boundary.size - 1));
  // Each pixel is centred on its node, so the image overhangs by half of one.
  const whole = {
    left: box.left - across / 2,
    top: box.top - up / 2,
    width: box.width + across,
    height: box.height + up,
  };
  const points = edge.map((node, at) => at % 2 ? box.top + box.height - node * up : box.left + node * across);
  return [
    { kind: "picture", source, box: whole, clip: box, smooth: true },
    { kind: "line", points, color: palette.ink, width: rem / 12, opacity: 0.75 },
  ];
}
