/** The scale that gives each shade of the ground its loss. It stands outside the plot: beside it, or beneath a narrow one. */

import { formatRound } from "../format.ts";
import type { Grid } from "../generated.ts";
import type { Palette } from "../state/theme.ts";
import type { Frame, Sheet } from "./frame.ts";
import { reliefOf } from "./heights.ts";
import { hex, type Ink } from "./inks.ts";
import { smallPrint, turned } from "./legend.ts";
import { type Box, boxPath, type Mark } from "./marks.ts";
import { textWidth } from "./paint.ts";

export function bandColor({ low, high }: Palette, band: number, bands: number): string {
  const [from, to] = [low, high].map((color) => color.match(/\w\w/g)!.map((pair) => parseInt(pair, 16)));
  return hex(
    from.map((part, channel) => Math.round(part + (to[channel] - part) * band / Math.max(1, bands - 1))) as Ink,
  );
}

/** The margins that it needs, in rem. */
export const scaleRoom = ({ width, height, rem }: Sheet) =>
  width > 32 * rem || width > 1.35 * height ? { right: 3.6, bottom: 0 } : { right: 0, bottom: 0.7 };

/** With its left end, if it lies beneath the plot, where the axis has its title too. */
export function colorScale(frame: Frame, grid: Grid): { marks: Mark[]; left: number } {
  const { box, rem, palette } = frame;
  const { levels, low } = reliefOf(grid);
  const [right, bottom] = [box.left + box.width, box.top + box.height];
  if (!levels.length) {
    const text = Number.isNaN(low)
      ? "The function has no value here"
      : `The loss is ${formatRound(+low.toPrecision(6))} all over`;
    return {
      marks: [smallPrint(frame, text, box.left + box.width / 2, box.top + 1.2 * rem, "center")],
      left: Infinity,
    };
  }
  const upright = scaleRoom(frame).right > 0;
  const thick = (upright ? 0.6 : 0.4) * rem;
  const length = upright ? Math.min(17 * rem, Math.max(box.height / 2, box.height - 5 * rem)) : 0.42 * box.width;
  const beneath = Math.min(bottom + 1.75 * rem, frame.height - 1.55 * rem);
  const bar: Box = upright
    ? { left: right + 0.7 * rem, top: bottom - length - (frame.flat ? 0 : rem), width: thick, height: length }
    : { left: right - length - 0.4 * rem, top: beneath, width: length, height: thick };
  const bands = levels.length + 1;
  // Each band runs on beneath the next, so that no seam shows.
  const marks = Array.from({ length: bands }, (_, band): Mark => {
    const from = length * band / bands;
    const rest = upright ? { height: length - from } : { left: bar.left + from, width: length - from };
    return { kind: "shape", path: boxPath({ ...bar, ...rest }), color: bandColor(palette, band, bands) };
  });
  marks.push({ kind: "shape", path: boxPath(bar), color: palette.ridge, stroke: { width: rem / 24, join: "round" } });

  const labels = levels.map((level) => ({
    ...smallPrint(frame, formatRound(level), 0, 0),
    size: 0.8 * rem,
    color: palette.muted,
  }));
  const widest = Math.max(...labels.map(textWidth));
  const runsAlong = !upright || widest > 2.7 * rem;
  const stride = Math.ceil((runsAlong ? widest + 0.5 * rem : 1.25 * rem) / (length / bands));
  // Zero is always among those that are named.
  const named = levels.includes(0) ? levels.indexOf(0) : Math.floor((levels.length - 1) % stride / 2);
  labels.forEach((label, index) => {
    if ((index - named) % stride) return;
    const along = length * (index + 1) / bands;
    const [x, y] = upright ? [bar.left + thick, bar.top + length - along] : [bar.left + along, bar.top + thick];
    const tick = [x, y, x + (upright ? 0.2 * rem : 0), y + (upright ? 0 : 0.2 * rem)];
    marks.push({ kind: "line", points: tick, color: palette.ridge, width: rem / 16 });
    const within = (at: number, end: number) => Math.min(at, end - textWidth(label) / 2);
    if (!runsAlong) marks.push({ ...label, x: x + 0.35 * rem, y });
    else if (upright) marks.push(turned({ ...label, x: x + 0.8 * rem, y: within(y, frame.height), align: "center" }));
    else marks.push({ ...label, x: within(x, frame.width), y: y + 0.65 * rem, align: "center" });
  });
  const title = upright
    ? smallPrint(frame, "loss", bar.left, bar.top - 0.8 * rem)
    : smallPrint(frame, "loss", bar.left - 0.35 * rem, bar.top + thick / 2, "right");
  return { marks: [...marks, title], left: upright ? Infinity : title.x - textWidth(title) - 1.8 * rem };
}
