/** What a map's colours mean: the minima's letters, the share of each ending, and scales. */

import type { Minimum, Share } from "../../generated.ts";
import type { Window } from "../../geometry.ts";
import { contains, type Frame } from "../../plots/frame.ts";
import { smallPrint } from "../../plots/legend.ts";
import { type Box, boxPath, type Label, type Mark } from "../../plots/marks.ts";
import { textWidth } from "../../plots/paint.ts";
import { css, ENDINGS, minimumColor, type Rgb } from "./colors.ts";

/** A line of a legend. One without a colour stands for several. */
export interface Entry {
  text: string;
  color?: string;
}

/** Past this many minima in view, their letters would hide the map. */
const MOST_LETTERS = 26;
/** The most basins that one legend names. */
const MOST_NAMED = 10;
export const LEADING = 1.15;

/** A to Z, then A2 to Z2, and so on. */
export const letterOf = (index: number): string =>
  String.fromCharCode(65 + index % 26) + (index < 26 ? "" : Math.floor(index / 26) + 1);

/** Never rounds to none or to all. */
function percent(share: number): string {
  const whole = Math.round(100 * share);
  return whole === 0 ? "<1%" : whole === 100 && share < 1 - 1e-9 ? ">99%" : `${whole}%`;
}

const largest = (shares: Share[], among: Set<number>, count: number): Share[] =>
  shares.filter(({ minimum }) => among.has(minimum!)).sort((a, b) => b.share - a.share).slice(0, count);

/** The minima that get their letter on a map: all that are in view, or if they are many, those with the largest basins. */
export function lettered(window: Window, minima: Minimum[], legends: Share[][]): Set<number> {
  const inView = new Set([...minima.keys()].filter((index) => contains(window, minima[index].x, minima[index].y)));
  if (inView.size <= MOST_LETTERS) return inView;
  const each = Math.ceil(MOST_NAMED / 2 / legends.length);
  return new Set(legends.flatMap((shares) => largest(shares, inView, each)).map(({ minimum }) => minimum!));
}

/** The legend. It names at most `most` of the minima that are `marked`, and the rest go together. */
export function entriesOf(shares: Share[], marked: Set<number>, most = MOST_NAMED): Entry[] {
  const basins = shares.filter(({ minimum }) => minimum !== null);
  const named = largest(basins, marked, basins.length > most + 1 ? most : Infinity);
  const rest = basins.filter((basin) => !named.includes(basin));
  const minima = rest.length === 1 ? "minimum" : "minima";
  const total = (some: Share[]) => percent(some.reduce((sum, { share }) => sum + share, 0));
  const others = Map.groupBy(shares.filter(({ minimum }) => minimum === null), ({ status }) => ENDINGS[status!].name);
  return [
    ...basins.filter((basin) => !rest.includes(basin)).map(({ minimum, share }) => (
      { text: `${letterOf(minimum!)} ${percent(share)}`, color: minimumColor(minimum!) }
    )),
    ...rest.length ? [{ text: `${rest.length}${named.length ? " more" : ""} ${minima} ${total(rest)}` }] : [],
    ...[...others].map(([name, some]) => ({ text: `${name} ${total(some)}`, color: ENDINGS[some[0].status!].color })),
  ];
}

export const block = (box: Box, color: string, opacity?: number): Mark => (
  { kind: "shape", path: boxPath(box), color, opacity }
);

/** Swatches and their words in rows, from the middle of the first row's left end. */
export function entryMarks(frame: Frame, entries: Entry[], left: number, y: number, width: number) {
  const { rem } = frame;
  const marks: Mark[] = [];
  let [x, rows, right] = [left, 1, left];
  for (const { text, color } of entries) {
    const indent = color ? 0.9 * rem : 0;
    const length = indent + textWidth(smallPrint(frame, text, 0, 0));
    if (x > left && x + length > left + width) [x, y, rows] = [left, y + LEADING * rem, rows + 1];
    if (color) marks.push(block({ left: x, top: y - 0.35 * rem, width: 0.7 * rem, height: 0.7 * rem }, color));
    marks.push(smallPrint(frame, text, x + indent, y));
    right = Math.max(right, x + length);
    x += length + 0.65 * rem;
  }
  return { marks, rows, right };
}

/** As many of the shares as fit in so many rows. Swatches are for figures that are coloured by ending. */
export function shareMarks(
  frame: Frame,
  shares: Share[],
  marked: Set<number>,
  left: number,
  y: number,
  width: number,
  rows: number,
  swatches = true,
) {
  // Once all the minima share a line, lines go from the end.
  for (let most = MOST_NAMED;; most--) {
    const entries = entriesOf(shares, marked, Math.max(0, most)).slice(0, most < 0 ? most : undefined).map((entry) =>
      swatches ? entry : { text: entry.text }
    );
    const laid = entryMarks(frame, entries, left, y, width);
    if (laid.rows <= rows) return laid;
  }
}

/** A strip of colours between two words. `x` is its left end, or its right one. */
export function scaleMarks(
  frame: Frame,
  colorAt: (share: number) => Rgb,
  [first, last]: string[],
  [x, y]: number[],
  align: "left" | "right",
) {
  const { rem, palette } = frame;
  const [strip, gap, pieces] = [3 * rem, 0.3 * rem, 16];
  const word = (text: string, at: number): Label => ({ ...smallPrint(frame, text, at, y), color: palette.muted });
  const lead = textWidth(word(first, 0)) + gap;
  const width = lead + strip + gap + textWidth(word(last, 0));
  const left = align === "left" ? x : x - width;
  // Each piece runs on beneath the next, so that no seam shows.
  const colors = Array.from({ length: pieces }, (_, piece) => {
    const from = strip * piece / pieces;
    const box = { left: left + lead + from, top: y - 0.25 * rem, width: strip - from, height: 0.5 * rem };
    return block(box, css(colorAt(piece / (pieces - 1))));
  });
  return { marks: [word(first, left), ...colors, word(last, left + lead + strip + gap)], width };
}

export function minimumMarks(frame: Frame, minima: Minimum[], marked: Set<number>): Mark[] {
  const { rem, palette, box } = frame;
  return [...marked].flatMap((index): Mark[] => {
    const [x, y] = frame.project(minima[index].x, minima[index].y);
    const above = y - 1.4 * rem > box.top ? -0.85 * rem : 0.95 * rem;
    return [
      { kind: "dots", points: [x, y], radius: 0.14 * rem, color: palette.ink },
      { ...smallPrint(frame, letterOf(index), x, y + above, "center"), weight: 650, halo: palette.page },
    ];
  });
}

/** Lines with an edge of the page's colour, which keeps them clear on any map. */
export const cased = ({ palette, rem }: Frame, marks: Mark[]): Mark[] =>
  marks.flatMap((mark) =>
    mark.kind === "line" && (mark.opacity ?? 1) > 0.4
      ? [{ ...mark, color: palette.page, width: mark.width + rem / 7, dash: undefined, opacity: 0.85 }, mark]
      : [mark]
  );
