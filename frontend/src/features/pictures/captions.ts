/** The words around a picture's plots: its heading, its legend and the step counter. */

import { formatNumber } from "../../format.ts";
import type { Sheet } from "../../plots/frame.ts";
import { type Box, type Label, type Mark, markerPoints, runDash } from "../../plots/marks.ts";
import { textWidth } from "../../plots/paint.ts";
import { baselineDrop } from "../../plots/vector.ts";
import type { Figure } from "../../state/figure.ts";
import { runColor } from "../../state/theme.ts";
import { typeset } from "./typeset.ts";

/** Marks that take up a strip of the picture. */
export interface Strip {
  marks: Mark[];
  height: number;
}

export const NO_STRIP: Strip = { marks: [], height: 0 };

/** Break a label into lines of at most the given width: at spaces if it can, and else anywhere. */
export function wrapped(label: Label, width: number, leading: number): Label[] {
  const fits = (text: string) => textWidth({ ...label, text: text.trimEnd() }) <= width;
  const lines = [""];
  for (const word of label.text.split(/(?<=\s)/)) {
    const pieces = fits(word) ? [word] : [...new Intl.Segmenter().segment(word)].map(({ segment }) => segment);
    for (const piece of pieces) {
      if (fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
      else lines.push(piece);
    }
  }
  return lines.map((text, row) => ({ ...label, text: text.trimEnd(), y: label.y + row * leading }));
}

/** A typed formula is its own title. */
function problemTitle(figure: Figure): string {
  const { described, scene } = figure;
  const { surface, network } = described.value;
  if (network) return `${network.title}, with a ${network.layers.join("–")} network`;
  return scene.value.surface?.formula ? "" : surface?.title ?? "";
}

/** The surface's equation, its helpers, and the values of its sliders. */
function problemTex(figure: Figure): string {
  const { described, scene } = figure;
  const { surface } = described.value;
  if (!surface?.tex.length) return "";
  const values = surface.params.map(({ name, symbol }) =>
    `${symbol || `\\verb|${name}|`} = \\text{${formatNumber(scene.value.surface!.params[name] as number, 4)}}`
  );
  return [...surface.tex, ...values].join(",\\quad ");
}

/** A formula that would have to shrink below this share of the type size is left out. */
const SMALLEST_FORMULA = 0.5;

export async function heading(
  figure: Figure,
  { rem, palette }: Sheet,
  room: Box,
  title: string | null,
): Promise<Strip> {
  const [size, leading, gap] = [1.2 * rem, 1.55 * rem, 0.4 * rem];
  const text = (title ?? problemTitle(figure)).trim();
  const name: Label = {
    kind: "text",
    text,
    x: room.left,
    y: room.top + leading / 2,
    size,
    weight: 650,
    color: palette.ink,
  };
  const lines = text ? wrapped(name, room.width, leading) : [];
  const plain = text ? { marks: lines, height: lines.length * leading + gap } : NO_STRIP;
  const tex = title === null && problemTex(figure);
  if (!tex) return plain;
  const formula = await typeset(tex, palette.ink);
  const fitted = (width: number) =>
    Math.min(0.95 * rem, width / formula.width, 3.5 * rem / (formula.above + formula.below));
  const indent = textWidth(name) + 1.2 * rem;
  const beside = text !== "" && fitted(room.width - indent) > 0.75 * rem;
  const em = fitted(room.width - (beside ? indent : 0));
  if (em < SMALLEST_FORMULA * rem) return plain;
  const baseline = Math.max(
    leading / 2 + baselineDrop(size),
    (beside ? 0 : lines.length * leading) + formula.above * em,
  );
  const words = beside ? [{ ...name, y: room.top + baseline - baselineDrop(size) }] : lines;
  return {
    marks: [...words, formula.at(room.left + (beside ? indent : 0), room.top + baseline, em)],
    height: baseline + formula.below * em + gap,
  };
}

/** The small print, at the bottom of the room: what a plane leaves out, and whose data it is. */
export function footnote({ rem, palette }: Sheet, room: Box, text: string): Strip {
  if (!text) return NO_STRIP;
  const leading = 0.9 * rem;
  const lines = wrapped(
    { kind: "text", text, x: room.left, y: leading / 2, size: 0.7 * rem, color: palette.muted },
    room.width,
    leading,
  );
  const height = lines.length * leading;
  return { marks: lines.map((line) => ({ ...line, y: room.top + room.height - height + line.y })), height };
}

const ROW = 1.35;

/** At the bottom right of the room. */
export function counter({ rem, palette }: Sheet, room: Box, step: number, last: number): Label {
  const [x, y] = [room.left + room.width, room.top + room.height - ROW * rem / 2];
  const text = `step ${Math.floor(step)} of ${last}`;
  return { kind: "text", text, x, y, align: "right", size: 0.92 * rem, color: palette.muted };
}

/** Each run's line, marker, name and rate, in rows along the bottom of the room. It leaves space for the counter. */
export function legend(figure: Figure, sheet: Sheet, room: Box): Strip {
  const { runs, steps } = figure;
  const { rem, palette } = sheet;
  const [sample, gap, size, width] = [1.7 * rem, 0.35 * rem, 0.92 * rem, rem / 7];
  const marks: Mark[] = [];
  let [x, y] = [0, 0];
  for (const run of runs.value.filter((run) => !run.hidden)) {
    const { label, slot, lr } = run;
    const name: Label = { kind: "text", text: label, x: 0, y: 0, size, weight: 600, color: palette.ink };
    const rate = {
      ...name,
      text: typeof lr === "number" && !label.includes(", lr ") ? `lr ${formatNumber(lr)}` : "",
      weight: 400,
      color: palette.muted,
    };
    const trim = sample + 2 * gap + textWidth(rate);
    if (x > 0 && x + trim + textWidth(name) > room.width) [x, y] = [0, y + ROW * rem];
    const color = runColor(palette, run);
    const lines = wrapped({ ...name, x: x + sample + gap, y }, room.width - trim, ROW * rem);
    const last = lines.at(-1)!;
    marks.push(
      { kind: "line", points: [x, y, x + sample, y], color, width, dash: runDash(run, width) },
      { kind: "area", points: markerPoints(slot, x + sample / 2, y, 0.3 * rem), color },
      ...lines,
      { ...rate, x: last.x + textWidth(last) + gap, y: last.y },
    );
    [x, y] = [x + trim + textWidth(last) + 1.1 * rem, last.y];
  }
  if (x + textWidth(counter(sheet, room, steps.value, steps.value)) > room.width) y += ROW * rem;
  const firstRow = room.top + room.height - ROW * rem / 2 - y;
  return {
    marks: [{ kind: "group", marks, matrix: [1, 0, 0, 1, room.left, firstRow] }],
    height: y + (ROW + 0.3) * rem,
  };
}
