/** A run's confusion matrix: a row for each true class, and a column for each prediction. */

import { shortenedApart } from "../../format.ts";
import type { Confusion } from "../../generated.ts";
import type { Frame } from "../../plots/frame.ts";
import { classInk, hex } from "../../plots/inks.ts";
import { boxPath, type Label, type Mark } from "../../plots/marks.ts";
import { textWidth } from "../../plots/paint.ts";

/** In rem. */
const [SMALLEST_TYPE, FOOT] = [0.75, 1.3];

export function confusionMarks(tile: Frame, { counts }: Confusion, frame: number, classes: string[]): Mark[] {
  const [{ box, palette, rem }, { length }] = [tile, classes];
  const words = (text: string, x = 0, y = 0, align: Label["align"] = "center"): Label => (
    { kind: "text", text, x, y, align, size: SMALLEST_TYPE * rem, color: palette.muted }
  );
  const widest = (texts: string[]) => Math.max(...texts.map((text) => textWidth(words(text))));
  const height = (box.height - FOOT * rem) / length;
  const hasText = height >= 0.95 * SMALLEST_TYPE * rem;
  const names = shortenedApart(classes, Math.max(3, Math.floor(0.7 * box.width / rem)));
  const left = box.left + (hasText ? widest(names) : rem / 2) + 0.35 * rem;
  const width = (box.left + box.width - left) / length;
  const all = Array.from(counts.subarray(frame * length ** 2, (frame + 1) * length ** 2));
  const hasCounts = hasText && widest([String(Math.max(...all))]) <= width;
  // A name that does not fit is cut short if that still tells it apart, and else gives way to its colour.
  const feet = [names, ...[6, 4].map((letters) => shortenedApart(classes, letters))]
    .find((texts) => hasText && new Set(texts).size === length && widest(texts) + rem / 5 <= width);
  const dot = (index: number, ...points: number[]): Mark => (
    { kind: "dots", points, color: hex(classInk(index)), radius: Math.min(rem / 4, height / 2.5) }
  );

  return classes.flatMap((_, truth): Mark[] => {
    const row = all.slice(truth * length, (truth + 1) * length);
    const [total, top] = [row.reduce((sum, count) => sum + count), box.top + truth * height];
    const cells = row.flatMap((count, guess): Mark[] => {
      const [x, gap] = [left + guess * width, Math.min(1, height / 12)];
      const path = boxPath({ left: x + gap / 2, top: top + gap / 2, width: width - gap, height: height - gap });
      if (!count) return [{ kind: "shape", path, color: palette.raised }];
      const [color, opacity] = [guess === truth ? palette.accent : palette.bad, 0.14 + 0.36 * count / total];
      const size = Math.max(SMALLEST_TYPE * rem, Math.min(1.5 * rem, 0.3 * height, 0.25 * width));
      const text = { ...words(String(count), x + width / 2, top + height / 2), size, color: palette.ink };
      return [{ kind: "shape", path, color, opacity }, ...hasCounts ? [text] : []];
    });
    const [x, y, foot] = [left + (truth + 0.5) * width, top + height / 2, box.top + box.height - FOOT * rem / 2];
    return [
      ...cells,
      hasText ? words(names[truth], left - 0.35 * rem, y, "right") : dot(truth, left - rem / 2, y),
      feet ? words(feet[truth], x, foot) : dot(truth, x, foot),
    ];
  });
}
