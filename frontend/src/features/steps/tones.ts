import type { PartInfo } from "../../generated.ts";
import type { Palette } from "../../state/theme.ts";

/** Run colours are made for lines. Small digits need this much of the ink mixed in. */
const INK_SHARE = 0.18;

/** One colour for a part's arrow and for its numbers. */
export function toneColor({ runs, ink }: Palette, tone: PartInfo["tone"]): string {
  const hue =
    { gradient: runs[1], velocity: runs[2], scale: runs[7], model: runs[3], other: runs[0], plain: ink }[tone];
  const channel = (color: string, at: number) => parseInt(color.slice(at, at + 2), 16);
  const mixed = [1, 3, 5].map((at) => Math.round((1 - INK_SHARE) * channel(hue, at) + INK_SHARE * channel(ink, at)));
  return "#" + mixed.map((value) => value.toString(16).padStart(2, "0")).join("");
}
