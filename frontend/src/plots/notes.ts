/** The user's notes and arrows. They are pinned to points of the plane, so they follow a zoom and lie on a 3D surface. */

import type { Note } from "../generated.ts";
import type { Point } from "../geometry.ts";
import { contains, type Frame, linePoints } from "./frame.ts";
import { arrowhead, type Box, type Label, type Mark } from "./marks.ts";
import { textWidth, wrapped } from "./text.ts";

/** In rem. */
const [MAX_WIDTH, LEADING, PADDING, HEAD] = [14, 1.2, 0.3, 0.7];

const within = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value));

/** A note's lines and the box that they fill: centred on its point, and moved in from the plot's edges. */
export function noteLayout(frame: Frame, { text, at }: Note): { lines: Label[]; box: Box } | null {
  const { box: plot, palette, rem } = frame;
  if (!contains(frame.window, ...at)) return null;
  const label: Label = { kind: "text", text, x: 0, y: 0, size: rem, align: "center", color: palette.ink };
  const lines = text ? wrapped(label, Math.min(MAX_WIDTH * rem, plot.width - rem), LEADING * rem) : [];
  const width = text ? Math.max(...lines.map(textWidth)) + 2 * PADDING * rem : 0;
  const height = text ? (lines.length * LEADING + PADDING) * rem : 0;
  const [x, y] = frame.project(...at);
  const left = within(x - width / 2, plot.left, plot.left + plot.width - width);
  const top = within(y - height / 2, plot.top, plot.top + plot.height - height);
  const first = top + (LEADING + PADDING) * rem / 2;
  return {
    lines: lines.map((line) => ({ ...line, x: left + width / 2, y: first + line.y, halo: palette.low })),
    box: { left, top, width, height },
  };
}

/** From the edge of the words, or of the plot, to just short of the tip. One that leaves the plot has no head. */
function arrowMarks(frame: Frame, at: Point, to: Point, words?: Box): Mark[] {
  const { palette, rem } = frame;
  const seen = linePoints(frame, [at[0], to[0]], [at[1], to[1]]).filter(Number.isFinite);
  if (seen.length < 4) return [];
  const [x, y] = words ? [words.left + words.width / 2, words.top + words.height / 2] : seen;
  const [dx, dy] = [seen.at(-2)! - x, seen.at(-1)! - y];
  const length = Math.hypot(dx, dy);
  const along = (pixels: number): Point => [x + dx * pixels / length, y + dy * pixels / length];
  const from = words?.width ? length * Math.min(words.width / Math.abs(dx), words.height / Math.abs(dy)) / 2 : 0;
  const head = contains(frame.window, ...to) ? HEAD * rem : 0;
  if (!(length > from + head)) return [];
  const [points, color, width] = [[...along(from), ...along(length - 0.6 * head)], palette.ink, rem / 11];
  const tip = arrowhead(...along(length), Math.atan2(dy, dx), head);
  return [
    { kind: "line", points, color: palette.low, width: 3 * width, opacity: 0.8 },
    { kind: "area", points: tip, color, outline: { color: palette.low, width: width / 2 } },
    { kind: "line", points, color, width },
  ];
}

export const noteMarks = (frame: Frame, notes: Note[]): Mark[] =>
  notes.flatMap((note) => {
    const { lines = [], box } = noteLayout(frame, note) ?? {};
    return [...note.to ? arrowMarks(frame, note.at, note.to, box) : [], ...lines];
  });

/** What other labels should keep clear of. */
export const noteBoxes = (frame: Frame, notes: Note[]): Box[] =>
  notes.flatMap((note) => noteLayout(frame, note)?.box ?? []);
