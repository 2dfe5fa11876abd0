/** A hyperparameter map: a picture over two options, or a curve over one. */

import { computed, signal } from "@preact/signals";
import { formatNumber, powerOfTen } from "../../../format.ts";
import type { AxisInfo, HyperMap, MapsView, Run } from "../../../generated.ts";
import type { Point, Window } from "../../../geometry.ts";
import { nodes } from "../../../plots/contours.ts";
import { boxWithin, contains, flatFrame, type Frame, linePoints, type Sheet, span } from "../../../plots/frame.ts";
import { labelMarks, type Named } from "../../../plots/labels.ts";
import { axisTitles, concealedSign, tooltip } from "../../../plots/legend.ts";
import { type Mark, markerPoints } from "../../../plots/marks.ts";
import { lineWidth, nameMarks, startMarks } from "../../../plots/paths.ts";
import type { Drawing } from "../../../plots/Plot.tsx";
import { type Backdrop, flatLayout } from "../../../plots/plotly.ts";
import { perFigure } from "../../../state/context.ts";
import { steady } from "../../../state/derived.ts";
import { runColor } from "../../../state/theme.ts";
import { tracksOf } from "../../../state/tracks.ts";
import { ENDINGS, merit, rgb, type Status } from "../colors.ts";
import { cased, entryMarks, LEADING, scaleMarks } from "../legend.ts";
import { cellAt, raster, rasterMark } from "../raster.ts";
import { mapsOf } from "../state.ts";
import { bent, mapAxesOf, placeOf, stretchOf } from "./axes.ts";
import { type Cells, hypermapOf } from "./results.ts";

type Coloring = MapsView["color"];

function tickText(label: string): string {
  const power = Math.log10(+label);
  return Number.isInteger(power) && Math.abs(power) > 2 ? powerOfTen(power) : label;
}

function ticksOf(axis: AxisInfo, room: number) {
  const labels = axis.ticks.map(({ label }) => tickText(label));
  const stride = Math.ceil(labels.length / room);
  const kept = (_: unknown, index: number) => index % stride === 0;
  return {
    tickvals: axis.ticks.map(({ position }) => placeOf(axis, position)).filter(kept),
    ticktext: labels.filter(kept),
  };
}

function decades([low, high]: Point) {
  const powers = Array.from({ length: Math.floor(high) - Math.ceil(low) + 1 }, (_, index) => Math.ceil(low) + index)
    .filter((power) => power % Math.ceil((high - low) / 7) === 0);
  return { tickvals: powers, ticktext: powers.map((power) => tickText(String(+`1e${power}`))) };
}

const longest = (axis: AxisInfo) => Math.max(3, ...axis.ticks.map(({ label }) => tickText(label).length));

const plane = (map: HyperMap) => map.axes.map(stretchOf) as Window;
const cellOf = ({ about, size }: Cells, place: Point) => cellAt(plane(about), size, place.slice(0, about.axes.length));

function theoryMarks(frame: Frame, { theory, axes }: HyperMap): Mark[] {
  if (!theory) return [];
  const { palette, rem, window } = frame;
  const [xs, ys] = theory.boundary.map((line, axis) => Array.from(line, (position) => placeOf(axes[axis], position)));
  const points = ys ? linePoints(frame, xs, ys) : linePoints(frame, [xs[0], xs[0]], window[1]);
  const width = lineWidth(frame);
  const marks = cased(frame, [{ kind: "line", points, color: palette.bad, width, dash: [3 * width, 2 * width] }]);
  const named: Named[] = [];
  const { top, height } = frame.box;
  const level = top + 0.25 * height;
  const nearest = points.reduce(
    (best, y, i) => i % 2 && !(Math.abs(points[best] - level) <= Math.abs(y - level)) && y ? i : best,
    -1,
  );
  if (nearest > 0) {
    named.push({
      at: [points[nearest - 1], ys ? points[nearest] : level],
      text: "stability limit",
      color: palette.bad,
    });
  }
  const [x, y = window[1][0] + span(window[1]) / 20] =
    theory.optimum?.position.map((at, axis) => placeOf(axes[axis], at)) ?? [];
  if (theory.optimum && contains(window, x, y)) {
    const at = frame.project(x, y);
    const outline = { color: palette.page, width: rem / 11 };
    marks.push({ kind: "area", points: markerPoints(5, ...at, 0.33 * rem), color: palette.bad, outline });
    named.push({ at, text: "optimum", color: palette.bad });
  }
  return [...marks, ...labelMarks(frame, named, [], [points])];
}

export const hyperDrawingOf = perFigure((figure) => {
  const { concealed, described } = figure;
  const { chosen } = mapsOf(figure);
  const { about, cells, hypermap } = hypermapOf(figure);
  const { axes, mappedRun, runIndex, settingOf } = mapAxesOf(figure);
  const { tracks } = tracksOf(figure);
  /** The place in the plane that the pointer is over. */
  const pointed = signal<Point | null>(null);

  const colorings = computed((): Partial<Record<Coloring, string>> =>
    !described.value.network
      ? { loss: "final loss", steps: "steps" }
      : { loss: "training loss", ...described.value.network!.test_rows > 0 && { test_loss: "test loss" } }
  );
  const coloring = computed(() => chosen.value.color in colorings.value ? chosen.value.color : "loss");

  /** The endings that have a value to show. The others have a flat colour. */
  const isMeasured = (status: Status) =>
    coloring.value === "steps" ? status === "converged" : !["escaped", "diverged", "undefined"].includes(status);

  /** The cells as the chosen colouring has them. */
  const painted = computed(() => {
    if (!cells.value) return null;
    const { about, size, status } = cells.value;
    const levels = cells.value[coloring.value]!;
    const values = coloring.value === "steps" ? about.steps_at : about.loss_at;
    const measured = about.statuses.map(isMeasured);
    const flat = new Set<number>();
    let [best, worst] = [255, 0];
    for (let cell = 0; cell < status.length; cell++) {
      if (!measured[status[cell]]) flat.add(status[cell]);
      else [best, worst] = [Math.min(best, levels[cell]), Math.max(worst, levels[cell])];
    }
    const picture = raster(
      size,
      status,
      levels,
      (kind) => (level) =>
        measured[kind] ? merit((level - best) / (worst - best || 1)) : rgb(ENDINGS[about.statuses[kind]].color),
    );
    const endings = [
      ...new Map([...flat].map((kind) => ENDINGS[about.statuses[kind]]).map((one) => [one.name, one])).values(),
    ];
    const valueOf = (cell: number) => measured[status[cell]] ? values[levels[cell]] : NaN;
    return { picture, levels: values, endings, valueOf, extremes: best > worst ? null : [values[best], values[worst]] };
  });

  /** The stretch of each axis that is in view. During a zoom it is ahead of the map. */
  const stretches = (map: HyperMap): Point[] =>
    map.axes.map((axis, index) => stretchOf({ ...axis, range: axes.value[index].range ?? axis.range }));

  /** Over one option, the vertical axis is the logarithm of the value. A finer pass redraws no axis. */
  const heights = steady(() => {
    const [low, high] = (about.value?.axes.length === 1 && painted.value?.extremes || [1, 10]).map(Math.log10);
    return [Math.floor(2 * low - 0.5) / 2, Math.ceil(2 * high + 0.5) / 2];
  });

  /** The run as far as its name and look go, so that dragging its setting redraws no map. */
  const namedRun = steady(() => {
    const run = mappedRun.value;
    return run && { label: run.label, color: run.color, slot: run.slot } as Run;
  });

  function backdrop(sheet: Sheet): Backdrop | null {
    const map = about.value;
    if (!map || !namedRun.value) return null;
    const [x, y] = map.axes;
    const window = [...stretches(map), heights.value].slice(0, 2) as Window;
    const margin = 2 + 0.43 * Math.max(4, y ? longest(y) : 0);
    const box = boxWithin(sheet, margin, 1.7, 1.1, 3.2 + 2 * LEADING);
    const frame = flatFrame(sheet, { ...box, height: Math.min(box.height, Math.round(1.7 * box.width)) }, window);
    const edge = { showline: true, mirror: true, linecolor: sheet.palette.rule, tickangle: 0 };
    const across = ticksOf(x, box.width / sheet.rem / (0.45 * longest(x) + 0.5));
    const up = y ? ticksOf(y, frame.box.height / sheet.rem / 1.2) : decades(window[1]);
    const under = [
      ...nameMarks(frame, namedRun.value, box.left, box.top - 0.85 * sheet.rem, box.width).marks,
      ...axisTitles(frame, [x.label, y?.label ?? quantity(map)], Infinity, margin),
      ...concealed.value ? [concealedSign(frame)] : [...cellMarks(frame, cells.value!), ...legendMarks(frame, map)],
    ];
    const over = concealed.value ? [] : theoryMarks(frame, map);
    return { frame, data: [], layout: flatLayout(frame, { ...edge, ...across }, { ...edge, ...up }), under, over };
  }

  /** Where the run's present setting is. One that lies outside waits at the edge. */
  function handlePlace({ window }: Frame): Point {
    const map = cells.value!;
    const place = map.about.axes.map((axis) => bent(axis, settingOf(axis.option))) as Point;
    if (map.about.axes.length === 1) {
      // Near the edge of stability the run's own loss can be far from that of the nearest cell.
      const own = tracks.value[runIndex.value]?.series[coloring.value]?.at(-1);
      const value = own === undefined
        ? painted.value!.valueOf(cellOf(map, place) ?? -1)
        : Math.max(0, own - map.about.floor);
      place[1] = concealed.value ? (window[1][0] + window[1][1]) / 2 : Math.log10(value);
    }
    return place.map((at, axis) => Math.max(window[axis][0], at < window[axis][1] ? at : window[axis][1])) as Point;
  }

  function quantity({ floor }: HyperMap): string {
    if (coloring.value === "steps") return "Steps to converge";
    if (described.value.network) return coloring.value === "loss" ? "Training loss" : "Test loss";
    return Math.abs(floor) < 1e-12 ? "Final loss" : `Final loss above ${formatNumber(floor, 4)}`;
  }

  const valueText = (value: number) => coloring.value === "steps" ? String(Math.round(value)) : formatNumber(value, 2);

  function cellMarks(frame: Frame, { about, size }: Cells): Mark[] {
    const { picture, valueOf, levels } = painted.value!;
    const [xs, ys] = plane(about);
    const colors = rasterMark(frame, picture, [xs, ys ?? frame.window[1]]);
    if (ys) return [colors];
    const values = Array.from({ length: size }, (_, cell) => Math.log10(valueOf(cell)));
    // Values come in levels. Leaving out the treads of those stairs gives a smooth line.
    const rung = Math.log10(levels[1] / levels[0]);
    const kept = (_: number, cell: number) =>
      values[cell] !== values[cell - 1] || !(Math.abs(values[cell + 1] - values[cell]) < 1.5 * rung);
    const points = linePoints(frame, nodes(xs, size).filter(kept), values.filter(kept));
    return [colors, ...cased(frame, [{ kind: "line", points, color: frame.palette.ink, width: lineWidth(frame) }])];
  }

  function legendMarks(frame: Frame, map: HyperMap): Mark[] {
    const { box, rem } = frame;
    const { extremes, endings } = painted.value!;
    const [left, y] = [0.6 * rem, box.top + box.height + 3.6 * rem];
    const entries = endings.map(({ name, color }) => ({ text: name, color }));
    const words = extremes && [`${quantity(map)}  ${valueText(extremes[0])}`, valueText(extremes[1])];
    return [
      ...words ? scaleMarks(frame, merit, words, [left, y], "left").marks : [],
      ...entryMarks(frame, entries, left, y + (words ? LEADING * rem : 0), frame.width - left).marks,
    ];
  }

  function readout(frame: Frame, map: Cells): Mark[] {
    const cell = pointed.value && cellOf(map, pointed.value);
    if (cell === null) return [];
    const value = painted.value!.valueOf(cell);
    const say = (name: string) => tooltip(frame, frame.project(...pointed.value!), [{ name }]);
    if (Number.isNaN(value)) return say(ENDINGS[map.about.statuses[map.status[cell]]].name);
    const bound = coloring.value !== "steps" && { 0: "at most ", 255: "at least " }[map[coloring.value]![cell]];
    return say(`${quantity(map.about)}: ${bound || "about "}${valueText(value)}`);
  }

  function marks(frame: Frame): Mark[] {
    const map = cells.value;
    if (!map) return [];
    const { palette } = frame;
    const place = handlePlace(frame);
    const color = runColor(palette, mappedRun.value);
    return [
      ...startMarks({ ...frame, palette: { ...palette, ink: color } }, place),
      ...concealed.value ? [] : readout(frame, map),
    ];
  }

  const hyperDrawing: Drawing = {
    part: "hypermap",
    label: () => `${mappedRun.value?.label} at every setting`,
    stale: hypermap.stale,
    backdrop,
    marks,
  };
  return { coloring, colorings, handlePlace, hyperDrawing, pointed, stretches };
});
