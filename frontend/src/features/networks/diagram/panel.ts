/** One run's network: its links, its units, and the words around them. */

import { counted, formatNumber, shortenedApart } from "../../../format.ts";
import type { NetworkInfo, Run } from "../../../generated.ts";
import type { Point } from "../../../geometry.ts";
import type { Sheet } from "../../../plots/frame.ts";
import { hex } from "../../../plots/inks.ts";
import { arrowhead, type Box, type Label, type Mark } from "../../../plots/marks.ts";
import { textWidth } from "../../../plots/paint.ts";
import { functionMarks, note } from "./functions.ts";
import { endsOf, type Layout, layOut, linksOf, tileOf, unitsOf } from "./geometry.ts";
import type { Link, Quantity, Reading, Unit } from "./reading.ts";
import { deadMarks, droppedMarks, outline, pictureMarks, signInk } from "./units.ts";

export interface Panel {
  run: Run;
  index: number;
  /** Until there is one, only the shape is drawn. */
  reading?: Reading;
  info: NetworkInfo;
  quantity: Quantity;
  /** Under Predict first, links and dead units would give the answer away. */
  concealed: boolean;
  layout: Layout;
}

/** What the pointer is on. */
export type Target = { unit: Unit } | { link: Link } | { plot: "activation" | "loss"; at: Point };

const LEVELS = 12;
const LONGEST_NAME = 12;

export function unitName({ reading, info }: Omit<Panel, "layout">, { column, row }: Unit): string {
  if (!reading) return "";
  const { input_names, layers } = reading.diagram;
  if (!column) return reading.onImages ? "" : input_names[row] ?? "";
  if (column < reading.last) return "";
  if (!info.classes.length) return row ? "log variance" : info.target;
  return info.classes[layers[column] === 1 ? 1 : row];
}

const nameLabel = (sheet: Sheet, name: string, x = 0, y = 0, align?: Label["align"]): Label => (
  { ...note(sheet, name, x, y, align), color: sheet.palette.ink }
);

/** The names beside a column's units, cut to the room. */
function namesIn({ width, rem }: Sheet, panel: Omit<Panel, "layout">, column: number): string[] {
  const names = Array.from(
    { length: panel.reading?.pictured[column] ?? 0 },
    (_, row) => unitName(panel, { column, row }),
  );
  return shortenedApart(names, width < 30 * rem ? 0.75 * LONGEST_NAME : LONGEST_NAME);
}

export function placed(sheet: Sheet, room: Box, panel: Omit<Panel, "layout">): Panel {
  const { reading, info } = panel;
  const widths = reading?.onImages ? reading.diagram.layers.with(0, 1) : reading?.diagram.layers ?? info.layers;
  const margin = (column: number) => {
    const names = namesIn(sheet, panel, column);
    return Math.max(0.7 * sheet.rem, ...names.map((name) => textWidth(nameLabel(sheet, name)))) + 0.35 * sheet.rem;
  };
  return { ...panel, layout: layOut(room, widths, [margin(0), margin(widths.length - 1)], sheet.rem) };
}

/** Dropout belongs to a step, so it shows with the step's gradient and update. The weights are the whole network's. */
export const showsDropout = ({ quantity, concealed }: Panel): boolean => quantity !== "weight" && !concealed;

export const isDead = ({ reading, concealed }: Panel, unit: Unit): boolean => !concealed && reading?.active(unit) === 0;

/** The size that the thickest line stands for. Weights start thin, and thicken as they grow past 1. */
export function reachOf({ reading, quantity, layout }: Panel): number {
  const sizes = linksOf(layout).map((link) => Math.abs(reading!.link(quantity, link))).filter(Number.isFinite);
  return Math.max(quantity === "weight" ? 1 : 0, ...sizes);
}

function touches(link: Link, target?: Target): boolean {
  const isAt = ({ column, row }: Unit) => link.column === column && link.row === row;
  if (target && "link" in target) return isAt(target.link) && link.from === target.link.from;
  if (!target || !("unit" in target)) return true;
  return isAt(target.unit) || (link.column === target.unit.column + 1 && link.from === target.unit.row);
}

/** The pointer is nearly always near some link, so only a unit makes the others step far back. */
function emphasisOf(link: Link, target?: Target): number {
  if (!target || "plot" in target) return 1;
  return "link" in target ? 0.6 : touches(link, target) ? 3 : 0.15;
}

/** Links that look alike are one mark, and the strongest lie on top. Those too weak to have a width are grey. */
function linkMarks({ palette, rem }: Sheet, panel: Panel, target?: Target): Mark[] {
  const { reading, quantity, layout } = panel;
  const links = linksOf(layout);
  const pointsOf = (some: Link[]) => some.flatMap((link) => [...endsOf(layout, link), NaN, NaN]);
  if (!reading || (panel.concealed && quantity !== "weight")) {
    return [{ kind: "line", points: pointsOf(links), color: palette.rule, width: 0.75 }];
  }
  const reach = reachOf(panel);
  const thickest = rem * Math.max(0.13, Math.min(0.4, 3.6 / Math.sqrt(links.length)));
  const faintest = Math.max(0.13, Math.min(0.3, 2.6 / Math.sqrt(links.length)));
  const styled = links.map((link) => {
    const value = reading.link(quantity, link);
    const share = (Math.min(LEVELS, Math.round(LEVELS * Math.sqrt(Math.abs(value) / reach)) || 0) / LEVELS) ** 2;
    const color = share && !reading.isBundled(link.column) ? hex(signInk(value)) : palette.muted;
    if (target && "link" in target && touches(link, target)) {
      return { link, color, opacity: 1, width: Math.max(rem / 8, share * thickest) };
    }
    const emphasis = showsDropout(panel) && reading.isCut(link) ? 0.12 : emphasisOf(link, target);
    const opacity = Math.min(0.9, emphasis * Math.min(0.9, faintest + 1.5 * share));
    return { link, color, opacity, width: Math.max(0.5, share * thickest) };
  });
  styled.sort((one, other) => one.opacity - other.opacity);
  return [...Map.groupBy(styled, ({ color, opacity, width }) => [color, opacity, width].join()).values()].map(
    (alike) => {
      const { color, opacity, width } = alike[0];
      return { kind: "line", points: pointsOf(alike.map(({ link }) => link)), color, opacity, width };
    },
  );
}

function unitMarks(sheet: Sheet, panel: Panel, unit: Unit, target?: Target): Mark[] {
  const [{ reading, quantity, info, layout }, { palette, rem }] = [panel, sheet];
  const box = tileOf(layout, unit);
  if (!reading) return [outline(box, palette.rule)];
  const isPicked = target && "unit" in target && target.unit.column === unit.column && target.unit.row === unit.row;
  const [name, y] = [namesIn(sheet, panel, unit.column)[unit.row] ?? "", box.top + box.height / 2];
  const label = unit.column
    ? nameLabel(sheet, name, box.left + box.width + 0.3 * rem, y)
    : nameLabel(sheet, name, box.left - 0.3 * rem, y, "right");
  const inside = isDead(panel, unit)
    ? deadMarks(sheet, box)
    : showsDropout(panel) && reading.isDropped(unit)
    ? droppedMarks(sheet, box)
    : [
      ...pictureMarks(sheet, box, reading, unit, panel.concealed ? "weight" : quantity, info.classes.length > 0),
      outline(box, palette.muted, 0.6),
    ];
  return [...inside, ...name ? [label] : [], ...isPicked ? [outline(box, palette.ink, rem / 8)] : []];
}

/** Above each column its size, and beneath it what is left out; beneath each gap the size of its links. */
function captionMarks(sheet: Sheet, panel: Panel): Mark[] {
  const [{ reading, quantity, concealed, info, layout: { box, columns } }, { palette, rem }] = [panel, sheet];
  const layers = reading?.diagram.layers ?? info.layers;
  const pitch = Math.min(...columns.slice(1).map(({ x }, before) => x - columns[before].x));
  const above = Math.min(...columns.map(({ tiles }) => tiles[0].top)) - 0.7 * rem;
  const foot = ({ tiles, more }: typeof columns[0]) => tiles.at(-1)!.top + tiles[0].height + (more ? 1.3 * rem : 0);
  const beneath = Math.max(...columns.map(foot)) + 0.75 * rem;
  /** The first wording that fits. */
  const fitted = (texts: string[], x: number, y: number): Label[] => {
    const room = Math.min(pitch - 0.5 * rem, 2 * (x - box.left) + rem, 2 * (box.left + box.width - x) + rem);
    return texts.map((text) => note(sheet, text, x, y, "center")).filter((label) => textWidth(label) <= room).slice(
      0,
      1,
    );
  };
  const sizes = columns.slice(1).map(({ tiles }, before) => {
    if (!reading || concealed) return [];
    const [value, { left, width }] = [reading.typical(quantity, before + 1), columns[before].tiles[0]];
    const short = value > 0 && value < 0.01 ? value.toExponential(0).replace("-", "−") : formatNumber(value, 1);
    return fitted([formatNumber(value, 2), short], (left + width + tiles[0].left) / 2, beneath);
  });
  return columns.flatMap((own, column) => {
    const { x, more } = own;
    const [count, dead] = [layers[column], concealed ? 0 : reading?.deadIn(column)];
    const noun = !column ? "input" : column === columns.length - 1 ? "output" : "unit";
    const head = dead
      ? fitted([`${dead} of ${count} dead`, `${dead} dead`, `${dead}×`], x, above).map((one) => ({
        ...one,
        color: palette.bad,
      }))
      : fitted([counted(count, noun), String(count)], x, above);
    return [
      ...head,
      ...more ? fitted([`${more} more`, `+${more}`], x, foot(own) - 0.65 * rem) : [],
      ...sizes[column] ?? [],
      ...reading?.diagram.skipped[column - 1] ? skipMarks(sheet, columns[column - 1].x, x, above) : [],
    ];
  });
}

/** A residual connection, as an arrow between the heads of two columns. */
export function skipMarks({ palette, rem }: Sheet, from: number, to: number, y: number): Mark[] {
  const [middle, half] = [(from + to) / 2, Math.max(0.4 * rem, (to - from) / 2 - 2.4 * rem)];
  return [
    { kind: "line", points: [middle - half, y, middle + half - 0.2 * rem, y], color: palette.muted, width: 1 },
    { kind: "area", points: arrowhead(middle + half, y, 0, 0.45 * rem), color: palette.muted },
  ];
}

export const argumentOf = ({ info }: Panel, plot: "activation" | "loss"): string =>
  plot === "activation" ? "unit’s input" : info.classes.length ? "right class’s lead" : "error";

export function panelMarks(sheet: Sheet, panel: Panel, target?: Target): Mark[] {
  const { reading, layout } = panel;
  const plots = (["activation", "loss"] as const).flatMap((plot, place) => {
    if (!reading || !layout.functions || (plot === "activation" && reading.last < 2)) return [];
    const pointer = target && "plot" in target && target.plot === plot ? target.at : undefined;
    return functionMarks(sheet, layout.functions[place], reading.diagram[plot], argumentOf(panel, plot), pointer);
  });
  return [
    ...linkMarks(sheet, panel, target),
    ...unitsOf(layout).flatMap((unit) => unitMarks(sheet, panel, unit, target)),
    ...captionMarks(sheet, panel),
    ...plots,
  ];
}
