/** Each unit's small picture. */

import type { Sheet } from "../../../plots/frame.ts";
import { classInk, hex, image, type Ink } from "../../../plots/inks.ts";
import { type Box, boxPath, type Mark } from "../../../plots/marks.ts";
import { memoized } from "../../../plots/memo.ts";
import type { Quantity, Reading, Unit } from "./reading.ts";

/** Negative, then positive: the colours of the two classes that such weights favour. */
export const signInk = (value: number): Ink => classInk(+(value > 0));
const GREY: Ink = [118, 130, 143];

const farthest = (values: ArrayLike<number>, from = 0) =>
  Array.from(values).reduce((most, value) => Math.max(most, Math.abs(value - from)), 0);

/** Whether the unit is drawn by its incoming links, one for each pixel. */
export function showsLinks(reading: Reading, { column }: Unit): boolean {
  const { layers, shown, picture_shape: [rows, columns, channels] } = reading.diagram;
  return reading.isBundled(column) && layers[0] === shown[0] && shown[0] === rows * columns * channels;
}

/** A picture from −1 to 1. Small outputs stay pale, so that a fading signal looks it. */
function shades(reading: Reading, unit: Unit, quantity: Quantity, classifies: boolean): ArrayLike<number> {
  const values = showsLinks(reading, unit)
    ? Float32Array.from(reading.incoming(quantity, unit))
    : reading.picture(unit);
  const { activation: { value: curve }, layers } = reading.diagram;
  let [neutral, least] = [0, 1];
  if (reading.onImages) least = 1e-30;
  else if (unit.column === reading.last) [neutral, least] = classifies && layers.at(-1) === 1 ? [0.5, 0.5] : [0, 1];
  else if (unit.column) {
    neutral = curve[(curve.length - 1) / 2];
    least = Math.min(1, farthest(curve, neutral));
  }
  const reach = Math.max(least, farthest(values, neutral));
  return values.map((value) => (value - neutral) / reach || 0);
}

function pixelOf(
  values: ArrayLike<number>,
  at: number,
  channels: number,
  isImage: boolean,
  isData: boolean,
  inkOf: typeof signInk,
): [Ink, number] {
  if (channels === 1) return [isData ? GREY : inkOf(values[at]), (isImage ? 0.95 : 0.72) * Math.abs(values[at])];
  const level = (channel: number) => values[channels * at + channel];
  return [[0, 1, 2].map((channel) => isData ? 255 * level(channel) : 127.5 * (1 + level(channel))) as Ink, 1];
}

/** One of several classes has its own colour, as beside the diagram. Any other unit is coloured by its sign. */
function inksOf({ diagram, last, onImages }: Reading, { column, row }: Unit, classifies: boolean): typeof signInk {
  const isClass = classifies && !onImages && column === last && diagram.layers[last] > 1;
  return isClass ? (value) => value > 0 ? classInk(row) : GREY : signInk;
}

const memory = memoized((_: Reading, __: Quantity) => new Map<string, HTMLCanvasElement>());

function imageOf(reading: Reading, unit: Unit, quantity: Quantity, classifies: boolean): HTMLCanvasElement {
  const [made, key] = [memory(reading, quantity), `${unit.column} ${unit.row}`];
  if (!made.has(key)) {
    const [[rows, columns, channels], values] = [
      reading.diagram.picture_shape,
      shades(reading, unit, quantity, classifies),
    ];
    const isData = reading.onImages && !unit.column;
    const inkOf = inksOf(reading, unit, classifies);
    made.set(
      key,
      image(columns, rows, (x, y) => pixelOf(values, y * columns + x, channels, reading.onImages, isData, inkOf)),
    );
  }
  return made.get(key)!;
}

/** With one input, a unit's output is a curve. It is filled down to its neutral value. */
function curveMarks({ palette }: Sheet, box: Box, values: ArrayLike<number>, inkOf: typeof signInk): Mark[] {
  const middle = box.top + box.height / 2;
  const along = (height: (value: number) => number) =>
    Array.from(values).flatMap((value, at) => [
      box.left + box.width * at / (values.length - 1),
      middle - 0.42 * box.height * height(value),
    ]);
  const filled = (sign: number): Mark => ({
    kind: "area",
    points: [box.left, middle, ...along((value) => value * sign > 0 ? value : 0), box.left + box.width, middle],
    color: hex(inkOf(sign)),
    opacity: 0.65,
  });
  return [filled(-1), filled(1), { kind: "line", points: along((value) => value), color: palette.ink, width: 1 }];
}

export function pictureMarks(
  sheet: Sheet,
  box: Box,
  reading: Reading,
  unit: Unit,
  quantity: Quantity,
  classifies: boolean,
): Mark[] {
  if (reading.diagram.view === "curve") {
    return curveMarks(sheet, box, shades(reading, unit, quantity, classifies), inksOf(reading, unit, classifies));
  }
  return [{ kind: "picture", source: imageOf(reading, unit, quantity, classifies), box, smooth: !reading.onImages }];
}

export const outline = (box: Box, color: string, width = 1, dash?: number[]): Mark => (
  { kind: "shape", path: boxPath(box), color, stroke: { width, join: "round", dash } }
);

export function deadMarks({ palette, rem }: Sheet, box: Box): Mark[] {
  const [left, top, side] = [box.left + 0.27 * box.width, box.top + 0.27 * box.height, 0.46 * box.width];
  const points = [left, top, left + side, top + side, NaN, NaN, left + side, top, left, top + side];
  return [{ kind: "line", points, color: palette.bad, width: rem / 10 }, outline(box, palette.bad)];
}

export const droppedMarks = ({ palette }: Sheet, box: Box): Mark[] => [outline(box, palette.muted, 1, [2, 2])];
