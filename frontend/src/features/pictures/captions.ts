/** The words around a picture's plots: its heading, its legend and the step counter. */

import { formatNumber } from "../../format.ts";
import type { Sheet } from "../../plots/frame.ts";
import { type Box, type Label, type Mark, markerPoints, runDash } from "../../plots/marks.ts";
import { baselineDrop, textWidth, wrapped } from "../../plots/text.ts";
import { typeset } from "../../plots/typeset.ts";
import { isRecorded } from "../../runLabels.ts";
import type { Figure } from "../../state/figure.ts";
import { runColor } from "../../state/theme.ts";

/** Marks that take up a strip of the picture. */
export interface Strip {
  marks: Mark[];
  height: number;
}

export const NO_STRIP: Strip = { marks: [], height: 0 };

/** A typed formula is its own title. */
function problemTitle(figure: Figure): string {
  const { described, scene } = figure;
  const { surface, network } = described.value;
  if (network) return `${network.title}, with a ${network.layers.join("–")} network`;
  return scene.value.surface?.formula ? "" : (surface ?? scene.value.recorded)?.title ?? "";
}

/** The surface's equation, its helpers, and the values of its sliders. */
export function problemTex(figure: Figure): string[] {
  const { described, scene } = figure;
  const { surface } = described.value;
  if (!surface?.tex.length) return [];
  const values = surface.params.filter(({ kind }) => kind !== "choice").map(({ name, symbol }) =>
    `${symbol || `\\verb|${name}|`} = \\text{${formatNumber(scene.value.surface!.params[name] as number, 4)}}`
  );
  return [...surface.tex, ...values].map((tex, index, all) => index < all.length - 1 ? `${tex},` : tex);
}

/** In rem. Nothing that a picture writes is smaller than this. */
export const SMALL_PRINT = 0.8;
/** A formula that needs more lines than this is left out. */
const MAX_FORMULA_LINES = 3;

/** `least` is the smallest type allowed. */
export function heading(
  figure: Figure,
  { rem, palette }: Sheet,
  room: Box,
  title: string | null,
  least: number,
): Strip {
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
  const pieces = title === null ? problemTex(figure).map(typeset) : [];
  if (!pieces.length) return plain;
  const above = Math.max(...pieces.map((piece) => piece.above));
  const tall = above + Math.max(...pieces.map((piece) => piece.below));
  const whole = pieces.reduce((sum, { width }) => sum + width + 1, -1);
  const fitted = (width: number, ems: number) => Math.min(0.95 * rem, width / ems, 3.5 * rem / tall);
  const indent = textWidth(name) + 1.2 * rem;
  // KaTeX's letters are a fifth larger than its em.
  const [readable, smallest] = [0.75 * rem, Math.max(0.5 * rem, least / 1.2)];
  const beside = text !== "" && fitted(room.width - indent, whole) > readable;
  const left = beside ? indent : 0;
  // Sooner than shrink far, it breaks between its equations.
  const widest = Math.max(...pieces.map(({ width }) => width));
  const em = Math.max(fitted(room.width - left, whole), Math.min(readable, fitted(room.width - left, widest)));
  const first = Math.max(leading / 2 + baselineDrop(size), (beside ? 0 : lines.length * leading) + above * em);
  let [x, row] = [left, 0];
  const formula = pieces.map((piece) => {
    if (x + piece.width * em > room.width + 0.5) [x, row] = [left, row + 1];
    const mark = piece.at(room.left + x, room.top + first + row * tall * em, em, name);
    x += (piece.width + 1) * em;
    return mark;
  });
  if (em < smallest || row >= MAX_FORMULA_LINES) return plain;
  const words = beside ? [{ ...name, y: room.top + first - baselineDrop(size) }] : lines;
  return { marks: [...words, ...formula], height: first + ((row + 1) * tall - above) * em + gap };
}

/** The small print, at the bottom of the room: what a plane leaves out, and whose data it is. */
export function footnote({ rem, palette }: Sheet, room: Box, text: string): Strip {
  if (!text) return NO_STRIP;
  const leading = rem;
  const lines = wrapped(
    { kind: "text", text, x: room.left, y: leading / 2, size: SMALL_PRINT * rem, color: palette.muted },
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
  const { liveRuns, runs, steps } = figure;
  const { rem, palette } = sheet;
  const [sample, gap, size, width] = [1.7 * rem, 0.35 * rem, 0.92 * rem, rem / 7];
  const marks: Mark[] = [];
  let [x, y] = [0, 0];
  for (const run of runs.value.filter((run) => !run.hidden)) {
    const { label, slot, lr } = run;
    const name: Label = { kind: "text", text: label, x: 0, y: 0, size, weight: 600, color: palette.ink };
    const source = isRecorded(run) && liveRuns.value.size && !run.auto_label ? "recorded" : "";
    const rate = {
      ...name,
      text: typeof lr === "number" && !label.includes(", lr ") ? `lr ${formatNumber(lr)}` : source,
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
