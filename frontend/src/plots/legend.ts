/** The small print on a plot: its axes' titles, the key to its lines, and the values under the pointer. */

import type { Point } from "../geometry.ts";
import type { Frame, Sheet } from "./frame.ts";
import { boxPath, type Label, type Mark } from "./marks.ts";
import { textWidth } from "./paint.ts";

export const smallPrint = (
  { rem, palette }: Sheet,
  text: string,
  x: number,
  y: number,
  align?: Label["align"],
): Label => (
  { kind: "text", text, x, y, align, size: 0.87 * rem, color: palette.ink }
);

/** Under Predict first, so that an empty plot does not look broken. */
export function concealedSign(frame: Frame): Label {
  const { box: { left, top, width, height }, palette, rem } = frame;
  const size = Math.max(rem, Math.min(4 * rem, height / 3));
  return {
    ...smallPrint(frame, "?", left + width / 2, top + height / 2, "center"),
    size,
    color: palette.muted,
    opacity: 0.4,
  };
}

/** A label turned about its anchor: by default, to read upwards. */
export function turned(label: Label, angle = -Math.PI / 2): Mark {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return { kind: "group", matrix: [cos, sin, -sin, cos, label.x, label.y], marks: [{ ...label, x: 0, y: 0 }] };
}

/** The label, cut to a width: first what follows a colon or a comma, and then letter by letter. */
export function fitted(label: Label, room: number): Label {
  if (textWidth(label) <= room || label.text.length < 3) return label;
  const text = label.text.match(/^(.+)[:,] /)?.[1] ?? [...label.text.replace(/…$/, "")].slice(0, -1).join("") + "…";
  return fitted({ ...label, text }, room);
}

/** Follows the title of an axis, on a plot whose angles are not true. */
export const STRETCHED = ", axes at unequal scales";

/** The rem that a vertical axis's numbers and title need. Deep in a zoom, or far from zero, the numbers are long. */
export function axisRoom([low, high]: Point): number {
  const decimals = Math.max(0, Math.ceil(0.8 - Math.log10(high - low)));
  const whole = Math.min(4, Math.max(1, Math.ceil(Math.log10(Math.max(-low, high)))));
  return 2.4 + 0.43 * Math.max(2, Math.min(9, whole + decimals));
}

/** Outside the ticks, within a margin of 2.6 rem below and `margin` to the left. The first stays left of `end`. */
export function axisTitles(
  frame: Frame,
  [across, up]: [string, string],
  end = Infinity,
  margin = axisRoom(frame.window[1]),
): Mark[] {
  const { box, rem } = frame;
  const [left, right] = [box.left - margin * rem, Math.min(end, frame.width)];
  const below = fitted(smallPrint(frame, across, 0, box.top + box.height + 2 * rem, "center"), right - left);
  const middle = (box.left + Math.min(box.left + box.width, end)) / 2;
  below.x = Math.max(left + textWidth(below) / 2, Math.min(middle, right - textWidth(below) / 2));
  const beside = fitted(smallPrint(frame, up, left + 0.65 * rem, 0, "center"), frame.height - 0.4 * rem);
  beside.y = Math.max(box.top + box.height / 2, textWidth(beside) / 2 + 0.2 * rem);
  // A symbol stays upright.
  return [below, up.length > 2 ? turned(beside) : beside];
}

/** What one style of line means. Its sample is drawn in plain ink, since colour tells the runs apart. */
export interface KeyEntry {
  text: string;
  /** In widths of the line. */
  dash?: number[];
  opacity?: number;
  /** For a line that is no run's, and has a colour of its own. */
  ink?: "good";
  /** A shaded band, and not a line. */
  band?: boolean;
}

/** In rows from the top of the sheet, set to the right. `height` is in rem. */
export function lineKey(sheet: Sheet, entries: KeyEntry[], right: number): { marks: Mark[]; height: number } {
  const { rem, palette } = sheet;
  const [sample, gap, leading] = [1.3 * rem, 0.3 * rem, 1.1];
  const marks: Mark[] = [];
  let [end, rows] = [right, Math.min(1, entries.length)];
  for (const { text, dash, opacity, band, ink } of entries.toReversed()) {
    const label = fitted(
      { ...smallPrint(sheet, text, 0, 0), size: 0.8 * rem, color: palette.muted },
      right - sample - gap,
    );
    const length = sample + gap + textWidth(label);
    if (end < length && end < right) [end, rows] = [right, rows + 1];
    const [x, y, width] = [end - length, (rows - 0.4) * leading * rem, band ? 0.6 * rem : rem / 8];
    const line = { points: [x, y, x + sample, y], width, dash: dash?.map((part) => part * width), opacity };
    marks.push({ kind: "line", color: palette[ink ?? "muted"], ...line }, { ...label, x: x + sample + gap, y });
    end = x - 0.8 * rem;
  }
  return { marks, height: rows * leading };
}

export interface Reading {
  name: string;
  value?: string;
  color?: string;
}

/** A card of values beside the pointer, on the side that has more room. */
export function tooltip(frame: Frame, [x, y]: Point, readings: Reading[]): Mark[] {
  const { rem, palette } = frame;
  const [pad, leading] = [0.45 * rem, 1.1 * rem];
  const shown = readings.slice(0, Math.max(1, Math.floor((frame.height - pad) / leading)));
  const values = shown.map(({ value = "" }) => smallPrint(frame, value, 0, 0, "right"));
  const room = (row: number) => textWidth(values[row]) + (values[row].text ? 0.7 * rem : 0) + 2 * pad;
  const names = shown.map(({ name, color }, row) =>
    fitted({ ...smallPrint(frame, name, 0, 0), ...color && { color, weight: 650 } }, frame.width - room(row) - 2)
  );
  const width = Math.max(...names.map((name, row) => textWidth(name) + room(row)));
  const height = shown.length * leading + pad;
  const left = Math.max(
    1,
    Math.min(frame.width - width - 1, x > frame.width / 2 ? x - width - 0.8 * rem : x + 0.8 * rem),
  );
  const top = Math.max(1, Math.min(frame.height - height - 1, y - height - 0.5 * rem));
  const path = boxPath({ left, top, width, height });
  return [
    { kind: "shape", path, color: palette.page, opacity: 0.94 },
    { kind: "shape", path, color: palette.rule, stroke: { width: 1, join: "round" } },
    ...names.flatMap((name, row) => {
      const y = top + pad / 2 + (row + 0.5) * leading;
      return [{ ...name, x: left + pad, y }, { ...values[row], x: left + width - pad, y }];
    }),
  ];
}
