/** A run's predictions over two inputs. */

import type { Boundary } from "../../generated.ts";
import type { Frame } from "../../plots/frame.ts";
import { blendedInk, classInk, image } from "../../plots/inks.ts";
import { levelLine } from "../../plots/levelLine.ts";
import type { Mark } from "../../plots/marks.ts";
import { memoized } from "../../plots/memo.ts";
import { refined } from "../../plots/refine.ts";

const STRONGEST = 0.42;
/** In a large tile, each cell is split into as many as make it this many pixels wide, up to a limit. */
const [CELL_PIXELS, MOST_SPLITS] = [4, 5];
/** For each byte of a boundary's `value`, its log odds in the frame's `unit`. */
const ODDS = Array.from({ length: 256 }, (_, byte) => Math.sinh(6 * (byte / 127.5 - 1)));

const cut = (all: Uint8Array, size: number, frame: number) => all.subarray(frame * size ** 2, (frame + 1) * size ** 2);

/** For each class that is likeliest somewhere, the log odds by which it leads, at every node of the refined grid. */
function leadsOf({ size, value, unit, label }: Boundary, frame: number, splits: number): Map<number, Float64Array> {
  const odds = Float64Array.from(cut(value, size, frame), (byte) => unit[frame] * ODDS[byte]);
  if (!label) {
    const second = refined(odds, size, splits);
    return new Map([[1, second], [0, second.map((lead) => -lead)]]);
  }
  const labels = cut(label, size, frame);
  const leadOf = (own: number) => refined(odds.map((lead, node) => labels[node] === own ? lead : -lead), size, splits);
  return new Map([...new Set(labels)].map((own) => [own, leadOf(own)]));
}

function drawnClasses(boundary: Boundary, frame: number, splits: number) {
  const [leads, size] = [leadsOf(boundary, frame, splits), (boundary.size - 1) * splits + 1];
  const label = new Uint8Array(size ** 2);
  const [best, next] = [0, 1].map(() => new Float64Array(size ** 2).fill(-Infinity));
  for (const [own, lead] of leads) {
    for (let node = 0; node < lead.length; node++) {
      next[node] = Math.max(next[node], Math.min(best[node], lead[node]));
      if (lead[node] > best[node]) best[node] = lead[node], label[node] = own;
    }
  }
  const source = image(size, size, (column, row) => {
    const node = (size - 1 - row) * size + column;
    return [classInk(label[node]), STRONGEST * Math.tanh(Math.max(0, best[node]) / 2)];
  });
  // The last class's edges are all some other's too.
  const edge = [...leads].slice(0, -1).flatMap(([own, lead]) =>
    levelLine(size, size, (node) => lead[node] - (label[node] === own ? next : best)[node])
  );
  return { source, edge };
}

function drawnValues({ size, value }: Boundary, frame: number) {
  const own = cut(value, size, frame);
  const source = image(size, size, (column, row) => [blendedInk(own[(size - 1 - row) * size + column] / 255), 0.6]);
  return { source, edge: [] };
}

const valuesAt = memoized(drawnValues);
const classesAt = Array.from(
  { length: MOST_SPLITS },
  (_, index) => memoized((boundary: Boundary, frame: number) => drawnClasses(boundary, frame, index + 1)),
);

export function boundaryMarks(
  { box, palette, rem }: Frame,
  boundary: Boundary,
  frame: number,
  classifies: boolean,
): { shading: Mark; edge: Mark & { kind: "line" } } {
  const splits = Math.min(MOST_SPLITS, Math.ceil(box.width / boundary.size / CELL_PIXELS));
  const { source, edge } = (classifies ? classesAt[splits - 1] : valuesAt)(boundary, frame);
  const [across, up] = [box.width, box.height].map((length) => length / (source.width - 1));
  // Each pixel is centred on its node, so the image overhangs by half of one.
  const whole = {
    left: box.left - across / 2,
    top: box.top - up / 2,
    width: box.width + across,
    height: box.height + up,
  };
  const points = edge.map((node, at) => at % 2 ? box.top + box.height - node * up : box.left + node * across);
  return {
    shading: { kind: "picture", source, box: whole, clip: box, smooth: true },
    edge: { kind: "line", points, color: palette.ink, width: rem / 12, opacity: 0.75 },
  };
}
