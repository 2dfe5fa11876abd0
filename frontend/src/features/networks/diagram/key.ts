/** The lines beneath the diagram that say how to read it. */

import { formatNumber } from "../../../format.ts";
import type { Sheet } from "../../../plots/frame.ts";
import { hex } from "../../../plots/inks.ts";
import type { Mark } from "../../../plots/marks.ts";
import type { Entry } from "../key.ts";
import { linksOf, unitsOf } from "./geometry.ts";
import { isDead, type Panel, reachOf, showsDropout, skipMarks } from "./panel.ts";
import { deadMarks, droppedMarks, signInk } from "./units.ts";

export const scaleOf = (panel: Panel): string =>
  panel.reading && !panel.concealed ? `thickest ${formatNumber(reachOf(panel), 2)}` : "";

export function entriesOf(sheet: Sheet, panels: Panel[]): Entry[] {
  const { rem } = sheet;
  const stroke = (text: string, sign: number): Entry => ({
    text,
    sign: [
      0.9,
      (x, y) => [{ kind: "line", points: [x, y, x + 0.9 * rem, y], color: hex(signInk(sign)), width: rem / 5 }],
    ],
  });
  const tile = (text: string, marks: typeof deadMarks): Entry => ({
    text,
    sign: [0.8, (x, y): Mark[] => marks(sheet, { left: x, top: y - 0.4 * rem, width: 0.8 * rem, height: 0.8 * rem })],
  });
  const residual: Entry = { text: "residual", sign: [0.9, (x, y) => skipMarks(sheet, x, x + 0.9 * rem, y)] };
  const dies = panels.some((panel) => unitsOf(panel.layout).some((unit) => isDead(panel, unit)));
  const drops = panels.some((panel) =>
    showsDropout(panel) && linksOf(panel.layout).some((link) => panel.reading?.isCut(link))
  );
  return [
    stroke("negative", -1),
    stroke("positive", 1),
    ...panels.length === 1 && scaleOf(panels[0]) ? [{ text: scaleOf(panels[0]) }] : [],
    ...panels.some(({ concealed }) => concealed) ? [] : [{ text: "numbers: each layer’s RMS" }],
    ...panels.some(({ reading }) => reading?.diagram.skipped.includes(true)) ? [residual] : [],
    ...panels.some(({ reading }) => reading?.diagram.is_member) ? [{ text: "an ensemble’s first member" }] : [],
    ...dies ? [tile("dead", deadMarks)] : [],
    ...drops ? [tile("dropped for the batch’s first row", droppedMarks)] : [],
  ];
}
