/** What goes in a run's tile besides a boundary: the data, a fitted curve, or the first layer's weights. */

import type { Curve, Features, Points, Run } from "../../generated.ts";
import type { Point } from "../../geometry.ts";
import { nodes } from "../../plots/contours.ts";
import { type Frame, linePoints } from "../../plots/frame.ts";
import { blendedInk, classInk, hex, image, type Ink } from "../../plots/inks.ts";
import type { Box, Mark } from "../../plots/marks.ts";
import { memoized } from "../../plots/memo.ts";
import { lineWidth } from "../../plots/paths.ts";
import { runColor } from "../../state/theme.ts";

const SIDE = 8;
/** The opacity of a row that a run does not train on. */
export const UNUSED = 0.15;
const SHADES = 12;

/** Training rows are filled, and test rows hollow. */
export function rowMarks(train: number[], test: number[], color: string, page: string, radius: number): Mark[] {
  return [
    { kind: "dots", points: train, color, radius },
    { kind: "dots", points: test, color, radius: 1.25 * radius },
    { kind: "dots", points: test, color: page, radius: 0.65 * radius },
  ];
}

export function crossMark({ palette }: Frame, points: Point[], reach: number): Mark {
  const strokes = ([x, y]: Point) =>
    [1, -1].flatMap((up) => [x - reach, y - up * reach, x + reach, y + up * reach, NaN, NaN]);
  return { kind: "line", points: points.flatMap(strokes), color: palette.ink, width: Math.max(1, reach / 3) };
}

const dotRadius = ({ box, rem }: Frame, rows: number) =>
  Math.min(rem / 4, Math.max(1, Math.sqrt(box.width * box.height / (rows + 200)) / 4.6));

/** A cross on each row that the run gets wrong, whatever region of a slice it lies in. */
export function errorMark(tile: Frame, { x, y }: Points, wrong: Uint8Array, frame: number): Mark {
  const rows = [...x.keys()].filter((row) => wrong[frame * x.length + row]);
  return crossMark(tile, rows.map((row) => tile.project(x[row], y[row])), 1.25 * dotRadius(tile, x.length));
}

/** Training rows from the `used`th on are pale. */
export function dataMarks(
  tile: Frame,
  { x, y, target, is_test, view }: Points,
  classifies: boolean,
  used = Infinity,
): Mark[] {
  const colorOf = (row: number) => {
    if (classifies) return hex(classInk(target[row]));
    return view === "curve" ? tile.palette.muted : hex(blendedInk(Math.round(target[row] * SHADES) / SHADES));
  };
  const radius = dotRadius(tile, x.length);
  return [...Map.groupBy(x.keys(), colorOf)].flatMap(([color, rows]) => {
    const [train, unused, test] = [0, 1, 2].map((kind) =>
      rows.filter((row) => (is_test[row] ? 2 : +(row >= used)) === kind).flatMap((row) => tile.project(x[row], y[row]))
    );
    const pale: Mark[] = unused.length ? [{ kind: "dots", points: unused, color, radius, opacity: UNUSED }] : [];
    return [...pale, ...rowMarks(train, test, color, tile.palette.page, radius)];
  });
}

export function fitMarks(tile: Frame, { size, lines, y }: Curve, frame: number, run: Run, classifies: boolean): Mark[] {
  const x = nodes(tile.window[0], size);
  return lines.map((_, line): Mark => {
    const from = (frame * lines.length + line) * size;
    const points = linePoints(tile, x, y.subarray(from, from + size));
    const [width, isSpread] = [lineWidth(tile), !classifies && lines[line] !== "fit"];
    const color = classifies ? hex(classInk(line)) : runColor(tile.palette, run);
    return {
      kind: "line",
      points,
      color,
      ...isSpread ? { width: width / 2, dash: [width, width] } : { width: 1.3 * width },
    };
  });
}

/** Images of 8×8 pixels in rows, a pixel apart. */
function sheetOf(count: number, columns: number, pixel: (at: number) => [Ink, number]): HTMLCanvasElement {
  const pitch = SIDE + 1;
  return image(columns * pitch - 1, Math.ceil(count / columns) * pitch - 1, (x, y) => {
    const index = Math.floor(y / pitch) * columns + Math.floor(x / pitch);
    const isGap = x % pitch === SIDE || y % pitch === SIDE || index >= count;
    return isGap ? [[0, 0, 0], 0] : pixel((index * SIDE + y % pitch) * SIDE + x % pitch);
  });
}

const weightSheet = memoized(({ units, weights }: Features, frame: number) =>
  sheetOf(units, Math.ceil(Math.sqrt(1.5 * units)), (at) => {
    const weight = (weights[frame * units * SIDE ** 2 + at] - 128) / 127;
    return [classInk(+(weight > 0)), 0.06 + 0.94 * Math.abs(weight)];
  })
);

export function featureMarks({ box }: Frame, features: Features, frame: number): Mark[] {
  const source = weightSheet(features, frame);
  const scale = Math.min(box.width / source.width, box.height / source.height);
  return [{ kind: "picture", source, box: { ...box, width: scale * source.width, height: scale * source.height } }];
}

const SAMPLES = 10;
const sampleSheet = memoized(({ images }: Points) => {
  const count = Math.min(SAMPLES, images.length / SIDE ** 2);
  return sheetOf(count, SAMPLES, (at) => [[118, 130, 143], images[at] / 255]);
});

/** A few of the images, in a row of the given height. */
export function sampleMark(points: Points, { left, top, height }: Omit<Box, "width">): Mark & { box: Box } {
  const source = sampleSheet(points);
  return { kind: "picture", source, box: { left, top, height, width: height * source.width / source.height } };
}
