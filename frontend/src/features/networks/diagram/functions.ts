/** The small plots of the activation and the loss, each with its slope. */

import type { Sampled } from "../../../generated.ts";
import type { Point } from "../../../geometry.ts";
import { choiceTitle, formatNumber } from "../../../format.ts";
import { nodes } from "../../../plots/contours.ts";
import { flatFrame, type Frame, linePoints, type Sheet } from "../../../plots/frame.ts";
import type { Box, Label, Mark } from "../../../plots/marks.ts";
import { textWidth } from "../../../plots/paint.ts";

const ARGUMENTS: Point = [-4, 4];
/** A steep function is cut off here, so that its slope still shows. */
const HIGHEST = 4;

export const note = ({ rem, palette }: Sheet, text: string, x: number, y: number, align?: Label["align"]): Label => (
  { kind: "text", text, x, y, align, size: 0.8 * rem, color: palette.muted }
);

function frameOf(sheet: Sheet, box: Box, { value, slope }: Sampled): Frame {
  const { rem } = sheet;
  const all = [...value, ...slope];
  const up: Point = [Math.max(-HIGHEST, Math.round(Math.min(...all))), Math.min(HIGHEST, Math.round(Math.max(...all)))];
  const inner = {
    left: box.left + 1.2 * rem,
    top: box.top + 1.4 * rem,
    width: box.width - 1.2 * rem,
    height: box.height - 2.4 * rem,
  };
  const spare = 0.06 * (up[1] - up[0]);
  return flatFrame(sheet, inner, [ARGUMENTS, [up[0] - spare, up[1] + spare]]);
}

/** The sample beneath a pixel. */
export function sampleUnder(sheet: Sheet, box: Box, sampled: Sampled, at: Point) {
  const xs = nodes(ARGUMENTS, sampled.value.length);
  const share = (frameOf(sheet, box, sampled).locate(...at)![0] - ARGUMENTS[0]) / (ARGUMENTS[1] - ARGUMENTS[0]);
  const row = Math.round(Math.max(0, Math.min(1, share)) * (xs.length - 1));
  return { x: +xs[row].toFixed(2), value: sampled.value[row], slope: sampled.slope[row] };
}

/** `argument` names the horizontal axis. */
export function functionMarks(sheet: Sheet, box: Box, sampled: Sampled, argument: string, pointer?: Point): Mark[] {
  const frame = frameOf(sheet, box, sampled);
  const { box: inner, palette, rem, window: [, [low, high]] } = frame;
  const xs = nodes(ARGUMENTS, sampled.value.length);
  const [[x0, y0], right, beneath] = [
    frame.project(0, 0),
    inner.left + inner.width,
    inner.top + inner.height + 0.55 * rem,
  ];
  const tick = (value: number) =>
    note(sheet, formatNumber(value), inner.left - 0.25 * rem, frame.project(0, value)[1], "right");
  const name = {
    ...note(sheet, choiceTitle(sampled.name), inner.left, box.top + 0.6 * rem),
    color: palette.ink,
    weight: 600,
  };
  const slope = { ...note(sheet, "slope", name.x + textWidth(name) + 0.5 * rem, name.y), color: palette.accent };
  const under = pointer && sampleUnder(sheet, box, sampled, pointer);
  const dot = (y: number, color: string): Mark[] =>
    y >= low && y <= high ? [{ kind: "dots", points: frame.project(under!.x, y), radius: rem / 5, color }] : [];
  return [
    {
      kind: "line",
      points: [inner.left, y0, right, y0, NaN, NaN, x0, inner.top, x0, inner.top + inner.height],
      color: palette.rule,
      width: 1,
    },
    {
      kind: "line",
      points: linePoints(frame, xs, sampled.slope),
      color: palette.accent,
      width: rem / 10,
      dash: [rem / 4, rem / 8],
    },
    { kind: "line", points: linePoints(frame, xs, sampled.value), color: palette.ink, width: rem / 9 },
    ...[name, slope, tick(Math.trunc(low) + 0), tick(Math.trunc(high))],
    note(sheet, formatNumber(ARGUMENTS[0]), inner.left, beneath),
    note(sheet, argument, x0, beneath, "center"),
    note(sheet, formatNumber(ARGUMENTS[1]), right, beneath, "right"),
    ...under ? [...dot(under.slope, palette.accent), ...dot(under.value, palette.ink)] : [],
  ];
}
