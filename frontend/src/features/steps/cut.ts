/** The side view: the loss cut along the step, as on a blackboard. */

import { computed } from "@preact/signals";
import { formatNumber } from "../../format.ts";
import type { Point, Window } from "../../geometry.ts";
import { boxWithin, contains, flatFrame, linePoints } from "../../plots/frame.ts";
import { labelMarks } from "../../plots/labels.ts";
import { axisTitles, tooltip } from "../../plots/legend.ts";
import type { Mark } from "../../plots/marks.ts";
import type { Drawing } from "../../plots/Plot.tsx";
import { flatLayout } from "../../plots/plotly.ts";
import { perFigure } from "../../state/context.ts";
import { trailing } from "../../state/derived.ts";
import { surfaceOf } from "../../state/surface.ts";
import type { Palette } from "../../state/theme.ts";
import { rowAmong } from "../../state/tracks.ts";
import { inspectionOf } from "./inspection.ts";
import { toneColor } from "./tones.ts";
import { distinctTrials } from "./trials.ts";

/** The curves, by their array's name, with their titles. */
const CURVES = [
  ["cut", "loss", "plain"],
  ["tangent", "tangent", "gradient"],
  ["parabola", "parabola", "other"],
  ["believed", "model", "model"],
  ["enough", "enough", "velocity"],
] as const;

export const cutOf = perFigure((figure) => {
  const { inspected } = surfaceOf(figure);
  const shownStep = trailing(inspectionOf(figure).shownStep, figure.inGesture, figure.watch);

  const window = computed((): Window | null => {
    if (!shownStep.value) return null;
    const { along, cut } = shownStep.value.arrays;
    const values = cut.filter(Number.isFinite);
    if (!values.length || !(along[0] < along.at(-1)!)) return null;
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const margin = Math.max(high - low, 1e-12 * Math.abs(high), 1e-300);
    return [[along[0], along.at(-1)!], [low - 0.3 * margin, high + 0.08 * margin]];
  });

  const curves = computed(() => CURVES.filter(([name]) => shownStep.value?.arrays[name]?.some(Number.isFinite)));
  /** Each one's distance along the step, and its loss. */
  const trials = computed(() => {
    const { trials_along = [], trials_cut = [] } = shownStep.value?.arrays ?? {};
    return [...trials_along].filter(Number.isFinite).map((along, index): Point => [along, trials_cut[index]]);
  });
  /** The trials are counted, since some may lie out of view. */
  const key = (palette: Palette) => [
    ...curves.value.map(([, text, tone]) => ({ text, color: toneColor(palette, tone) })),
    ...trials.value.length ? [{ text: `trials: ${trials.value.length}`, color: toneColor(palette, "scale") }] : [],
  ];

  const cutDrawing: Drawing = {
    part: "step",
    label: () => `The loss along the step of ${figure.runs.value[inspected.value!]?.label}`,
    backdrop(sheet) {
      if (!window.value) return null;
      const frame = flatFrame(sheet, boxWithin(sheet, 4.2, 0.6, 1, 2.6), window.value);
      const axis = { showline: true, linecolor: sheet.palette.rule, nticks: 4, tickformat: ".3~g" };
      return {
        frame,
        data: [],
        layout: flatLayout(frame, axis, axis),
        under: axisTitles(frame, ["distance along the step", "loss"], Infinity, 4.2),
      };
    },
    key,
    marks(frame) {
      const arrays = shownStep.value?.arrays;
      if (!arrays) return [];
      const { rem, palette } = frame;
      const ends: Point[] = [[0, arrays.levels[0]], [arrays.length[0], arrays.levels[1]]];
      const [here, there] = ends.map((end) => contains(frame.window, ...end) ? frame.project(...end) : []);
      const [tried, color] = [distinctTrials(frame, trials.value), toneColor(palette, "scale")];
      return [
        ...curves.value.map(([name, , tone]): Mark => ({
          kind: "line",
          points: linePoints(frame, arrays.along, arrays[name]),
          color: toneColor(palette, tone),
          width: rem / (name === "cut" ? 7 : 10),
          dash: name === "cut" || name === "tangent" ? undefined : [rem / 3, rem / 4],
        })),
        { kind: "dots", points: tried.flatMap(({ at }) => at), radius: 0.36 * rem, color },
        ...labelMarks(frame, tried.map(({ at, number }) => ({ at, text: String(number), color }))),
        { kind: "dots", points: [...here, ...there], radius: 0.28 * rem, color: palette.ink },
        { kind: "dots", points: there, radius: 0.17 * rem, color: palette.page },
      ];
    },
    readout(frame, at) {
      const arrays = shownStep.value?.arrays;
      if (!arrays) return [];
      const row = Math.round(rowAmong(arrays.along, frame.locate(...at)![0]));
      const readings = curves.value.map(([series, name, tone]) => (
        { name, value: formatNumber(arrays[series][row]), color: toneColor(frame.palette, tone) }
      ));
      return tooltip(frame, at, [{ name: `distance ${formatNumber(arrays.along[row])}` }, ...readings]);
    },
  };
  return { cutDrawing, key };
});
