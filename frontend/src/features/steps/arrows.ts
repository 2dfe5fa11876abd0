/** The step on the plot: its terms laid tip to tail, and what the optimizer went by. */

import { formatNumber } from "../../format.ts";
import type { Step } from "../../generated.ts";
import type { Point } from "../../geometry.ts";
import { contains, type Frame, linePoints, span } from "../../plots/frame.ts";
import { around, labelMarks, type Named, overlap } from "../../plots/labels.ts";
import { smallPrint } from "../../plots/legend.ts";
import { arrowhead, type Box, type Mark } from "../../plots/marks.ts";
import { textWidth } from "../../plots/paint.ts";
import type { Figure } from "../../state/figure.ts";
import { surfaceOf } from "../../state/surface.ts";
import type { Floats } from "../../state/tracks.ts";
import { inspectionOf } from "./inspection.ts";
import { simplexShape } from "./simplex.ts";
import { toneColor } from "./tones.ts";
import { distinctTrials } from "./trials.ts";

/** In rem: arrows are enlarged until the longest is about this long. */
const READABLE = 13;

function arrow({ rem }: Frame, from: Point, to: Point, color: string, weight: number, dash?: number[]): Mark[] {
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
  if (!(length > 1)) return [];
  const [angle, head] = [Math.atan2(to[1] - from[1], to[0] - from[0]), Math.min(0.75 * rem, 0.7 * length)];
  const neck = [to[0] - 0.6 * head * Math.cos(angle), to[1] - 0.6 * head * Math.sin(angle)];
  return [
    { kind: "line", points: [...from, ...neck], color, width: weight * rem, dash },
    { kind: "area", points: arrowhead(...to, angle, head), color },
  ];
}

const ring = (color: string, [x, y]: Point, across: number, up: number, width: number): Mark => ({
  kind: "line",
  points: Array.from({ length: 41 }, (_, node) => node * Math.PI / 20)
    .flatMap((angle) => [x + across * Math.cos(angle), y + up * Math.sin(angle)]),
  color,
  width,
});

/** The points in x, y, x, y, … */
const pairs = (values: Floats): Point[] =>
  Array.from({ length: values.length / 2 }, (_, at): Point => [values[2 * at], values[2 * at + 1]])
    .filter((point) => point.every(Number.isFinite));

function enlargement(frame: Frame, { parts, arrays }: Step, onCurve: boolean): number {
  const { box, window, rem } = frame;
  const pixels = ([dx, dy]: Floats | Point) =>
    Math.hypot(dx * box.width / span(window[0]), dy * box.height / span(window[1]));
  const terms = parts.filter(({ kind }) => kind === "term").map(({ name }) => pixels(arrays[name]));
  const corners = parts.flatMap(({ kind, name }) => kind === "simplex" ? pairs(arrays[name]) : [])
    .map(([x, y]) => pixels([x - arrays.from[0], y - arrays.from[1]]));
  const wanted = Math.min(READABLE * rem, box.height / 3) / Math.max(pixels(arrays.step), ...terms, ...corners);
  // These are shapes on the ground, so they keep their true size for as long as they can be made out.
  const isOnGround = onCurve || parts.some(({ kind }) => ["model", "trials"].includes(kind));
  if (!(wanted > (isOnGround ? 8 : 1) && wanted < 1e15)) return 1;
  const decade = 10 ** Math.floor(Math.log10(wanted));
  return [5, 2, 1].find((digit) => digit * decade <= wanted)! * decade;
}

/** The paths give way to the step, and its own stays as a plain line. */
function trail(figure: Figure, frame: Frame): Mark[] {
  const { done, inspectedTrack, onSurface } = surfaceOf(figure);
  // A function's plot draws that itself.
  if (!onSurface.value) return [];
  const { showsFuture } = figure;
  const { x, y } = inspectedTrack.value!.series;
  const line = { kind: "line", color: frame.palette.muted, width: frame.rem / 11 } as const;
  return [
    ...showsFuture.value ? [{ ...line, points: linePoints(frame, x, y, done.value!), opacity: 0.25 }] : [],
    { ...line, points: linePoints(frame, x, y, 0, done.value!) },
  ];
}

/** Small print in the corner where it covers least. */
function cornerNote(frame: Frame, text: string, taken: Box[]) {
  const { box, palette, rem } = frame;
  const [width, height] = [textWidth(smallPrint(frame, text, 0, 0)) + 0.8 * rem, 1.6 * rem];
  const covered = (place: Box) => [...frame.taken ?? [], ...taken].reduce((sum, one) => sum + overlap(place, one), 0);
  const [place] = [box.top, box.top + box.height - height]
    .flatMap((top) => [box.left, box.left + box.width - width].map((left) => ({ left, top, width, height })))
    .sort((a, b) => covered(a) - covered(b));
  return {
    place,
    mark: { ...smallPrint(frame, text, place.left + 0.4 * rem, place.top + height / 2), halo: palette.low },
  };
}

export function stepMarks(figure: Figure, frame: Frame): Mark[] {
  const [step, { onCurve, onSurface }] = [inspectionOf(figure).drawnStep.value, surfaceOf(figure)];
  if (!step) return [];
  const { parts, arrays } = step;
  const { rem, palette, box, window } = frame;
  const [x, y] = arrays.from;
  if (!contains(window, x, y)) return trail(figure, frame);
  const times = enlargement(frame, step, onCurve.value);
  const origin = frame.project(x, y);
  /** Where an offset ends on the plot, cut short at its edge. */
  const reach = (dx: number, dy: number) =>
    linePoints(frame, [x, x + times * dx], [y, y + times * dy]).slice(-2) as Point;
  const enlarged = (values: Floats, about: number) => values.map((value) => about + times * (value - about));
  const [marks, names]: [Mark[], Named[]] = [trail(figure, frame), []];
  const name = (text: string, at: Point, color: string) => names.push({ text, at, color });
  /** On a curve arrows are level, so a name goes above or beneath. */
  function nameArrow(text: string, at: Point, color: string, side: number): void {
    if (!onCurve.value) return void name(text, at, color);
    const label = smallPrint(frame, text, at[0], at[1] + side * 0.85 * rem, "center");
    marks.push({ ...label, color, weight: 650, halo: palette.page });
  }
  const middle = (from: Point, to: Point): Point => [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2];

  const simplices = parts.filter(({ kind }) => kind === "simplex");
  for (const [order, { name, tone }] of simplices.entries()) {
    const vertices = arrays[name].map((value, at) => arrays.from[at % 2] + times * (value - arrays.from[at % 2]));
    const color = toneColor(palette, tone);
    if (vertices.length <= 6) {
      marks.push(...simplexShape(frame, vertices, color, order ? undefined : [rem / 3, rem / 4]));
    } else if (order) {
      const points = pairs(vertices).filter((at) => contains(window, ...at)).flatMap((at) => frame.project(...at));
      marks.push({ kind: "dots", points, radius: 0.16 * rem, color });
    }
  }
  const [gx, gy] = arrays.g;
  const uphill = 4 * rem * span(window[0]) / box.width / Math.hypot(gx, gy) / times;
  if (Number.isFinite(uphill) && !simplices.length && !onCurve.value) {
    const [color, tip] = [toneColor(palette, "gradient"), reach(uphill * gx, uphill * gy)];
    marks.push(...arrow(frame, origin, tip, color, 0.08, [rem / 4, rem / 5]));
    name("gradient", tip, color);
  }
  marks.push(...arrow(frame, origin, reach(arrays.step[0], arrays.step[1]), palette.ink, 0.24));
  if (onCurve.value && times === 1) {
    const points = linePoints(frame, Array(2).fill(x + arrays.step[0]), arrays.levels);
    marks.push({ kind: "line", points, color: palette.ink, width: rem / 14, dash: [rem / 5, rem / 5] });
  }
  // On a curve the terms lie on one line, so each gets a lane of its own, where there is more room.
  const hasTerms = parts.filter(({ kind, name }) => kind === "term" && arrays[name][0]).length > 1;
  const laneGap = onCurve.value && hasTerms ? (origin[1] > box.top + 7 * rem ? -1.9 : 2.8) * rem : 0;
  let [dx, dy, lane] = [0, 0, 0];
  for (const { kind, title, tone, name: key } of parts) {
    const [color, [u, v]] = [toneColor(palette, tone), arrays[key]];
    if (kind === "term" && (u || v)) {
      lane += laneGap;
      const [from, to] = [reach(dx, dy), reach(dx += u, dy += v)].map(([px, py]): Point => [px, py + lane]);
      marks.push(...arrow(frame, from, to, color, 0.13));
      if (title && Math.hypot(to[0] - from[0], to[1] - from[1]) > 3) nameArrow(title, middle(from, to), color, -1);
    } else if (kind === "point") {
      const at = reach(u - x, v - y);
      marks.push(ring(color, at, 0.4 * rem, 0.4 * rem, rem / 8));
      name(title, at, color);
    } else if (kind === "trials") {
      const tried = pairs(arrays[key]).map(([u, v]): Point => [x + times * (u - x), y + times * (v - y)]);
      const distance = ([u, v]: Point) => Math.hypot(u - x, v - y);
      const [far] = tried.toSorted((a, b) => distance(b) - distance(a));
      const points = far ? linePoints(frame, [x, far[0]], [y, far[1]]) : [];
      marks.unshift({ kind: "line", points, color, width: rem / 14, dash: [rem / 4, rem / 4] });
      for (const { at, number } of distinctTrials(frame, tried)) {
        marks.push(ring(color, at, 0.3 * rem, 0.3 * rem, rem / 9));
        name(`trial ${number}`, at, color);
      }
    } else if (kind === "scale" && onSurface.value) {
      const [across, up] = [u, v].map((scale) => 2.6 * rem * scale / Math.max(u, v));
      marks.push(ring(color, origin, across, up, rem / 11));
      name(title, across > up ? [origin[0] - across, origin[1]] : [origin[0], origin[1] + up], color);
    } else if (kind === "model" && onSurface.value) {
      const points = linePoints(frame, enlarged(arrays.conic_x, x), enlarged(arrays.conic_y, y));
      marks.push({ kind: "line", points, color, width: rem / 9, dash: [rem / 2, rem / 4] });
      const flat: Point = [x + times * (arrays.centre[0] - x), y + times * (arrays.centre[1] - y)];
      if (!contains(window, ...flat)) continue;
      const centre = frame.project(...flat);
      marks.push(ring(color, centre, 0.3 * rem, 0.3 * rem, rem / 8));
      name(title, centre, color);
    }
  }
  const tip = reach(arrays.step[0], arrays.step[1]);
  if (arrays.length[0]) nameArrow("step", onCurve.value ? middle(origin, tip) : tip, palette.ink, 1);
  const text = times < 1e5 ? `The step is enlarged ${times}×` : `Enlarged ${formatNumber(times, 1)} times`;
  const note = times > 1 ? [cornerNote(frame, text, names.map(({ at }) => around(at, rem)))] : [];
  return [
    ...marks,
    { kind: "dots", points: origin, radius: 0.22 * rem, color: palette.ink },
    ...labelMarks(frame, names, [around(origin, 0.5 * rem), ...note.map(({ place }) => place)]),
    ...note.map(({ mark }) => mark),
  ];
}
