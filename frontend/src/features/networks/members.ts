/** An ensemble's members, drawn faintly behind what they answer together. */

import type { Boundary, Curve, Run } from "../../generated.ts";
import { nodes } from "../../plots/contours.ts";
import { type Frame, linePoints } from "../../plots/frame.ts";
import { levelLine } from "../../plots/levelLine.ts";
import type { Mark } from "../../plots/marks.ts";
import { memoized } from "../../plots/memo.ts";
import { runColor } from "../../state/theme.ts";

/** One frame of an array of [frame, member, length], by member. */
function membersIn<Flat extends Uint8Array | Float32Array | Float64Array>(
  all: Flat,
  frames: number,
  frame: number,
  length: number,
): Flat[] {
  const count = all.length / frames / length;
  const from = (member: number) => (frame * count + member) * length;
  return Array.from({ length: count }, (_, member) => all.subarray(from(member), from(member + 1)) as Flat);
}

const edgesAt = memoized(({ step, member_size: size, member_label, member_lead }: Boundary, frame: number) => {
  const [labels, leads] = [member_label!, member_lead!].map((all) => membersIn(all, step.length, frame, size ** 2));
  return labels.map((label, member) =>
    // The last class's edges are all some other's too.
    [...new Set(label)].slice(0, -1).flatMap((own) =>
      levelLine(size, size, (node) => (label[node] === own ? 1 : -1) * (leads[member][node] + 0.25))
    )
  );
});

function linesOf(tile: Frame, message: Boundary | Curve, frame: number): number[][] {
  if (message.type === "curve") {
    const { members, size, step } = message;
    const x = nodes(tile.window[0], size);
    return members ? membersIn(members, step.length, frame, size).map((y) => linePoints(tile, x, y)) : [];
  }
  const [{ left, top, width, height }, cells] = [tile.box, message.member_size - 1];
  const placed = (node: number, at: number) => at % 2 ? top + height * (1 - node / cells) : left + width * node / cells;
  return message.member_label ? edgesAt(message, frame).map((edge) => edge.map(placed)) : [];
}

export const memberLine = ({ rem }: Frame, points: number[], color: string): Mark => (
  { kind: "line", points, color, width: rem / 14, opacity: 0.55 }
);

export const memberMarks = (tile: Frame, message: Boundary | Curve, frame: number, run: Run): Mark[] =>
  linesOf(tile, message, frame).map((points) => memberLine(tile, points, runColor(tile.palette, run)));
