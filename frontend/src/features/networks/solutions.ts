/** The diagnostics that any model has: its sharpness, and the loss between two of its solutions. */

import type { ReadonlySignal } from "@preact/signals";
import { formatNumber, formatShare } from "../../format.ts";
import type { Line } from "../../generated.ts";
import type { Point } from "../../geometry.ts";
import { chartDrawing } from "../../plots/Chart.tsx";
import { type Curve, curveBackdrop, curveWindow } from "../../plots/curves.ts";
import { linePoints } from "../../plots/frame.ts";
import { labelMarks } from "../../plots/labels.ts";
import { tooltip } from "../../plots/legend.ts";
import { headMark, lineWidth } from "../../plots/paths.ts";
import type { Drawing } from "../../plots/Plot.tsx";
import type { Figure } from "../../state/figure.ts";
import type { Resource } from "../../state/requests.ts";
import { runColor } from "../../state/theme.ts";
import { rowAmong } from "../../state/tracks.ts";
import { networkOf } from "./scene.ts";

export const LOG = { log: true, floor: 0 };
export const LINEAR = { log: false, floor: 0 };
const ALONG = "share of the way";
/** A plot's note, if it has one. */
export const noting = (note: () => string | false | undefined) => () => note() ? [{ text: note() as string }] : [];

export function sharpnessChart(
  figure: Figure,
  curves: ReadonlySignal<Curve[]>,
  stale: ReadonlySignal<boolean>,
  unit = () => "step",
) {
  return chartDrawing(figure, {
    label: () => "Sharpness",
    key: noting(() => `The Hessian’s top eigenvalue, by ${unit()}`),
    stale,
    curves: () => curves.value,
    scale: () => curves.value.every(({ y }) => (y as Float64Array).every((value) => !(value <= 0))) ? LOG : LINEAR,
    titles: () => [unit(), "top eigenvalue"],
    againstStep: () => true,
  });
}

export function lineDrawing(figure: Figure, line: Pick<Resource<Line>, "answer" | "stale">): Drawing {
  const { concealed, runs } = figure;
  const { between } = networkOf(figure);
  return {
    label: () => "Loss between two solutions",
    part: "between",
    key: noting(() => between.value ? line.answer.value?.note : "A line between solutions needs two runs."),
    stale: line.stale,
    backdrop(sheet) {
      const { position, loss } = line.answer.value ?? {};
      const across: Point = position?.length ? [position[0], position.at(-1)!] : [0, 1];
      // The walls beyond the two ends would dwarf a ridge between them. A dip there is shown.
      const lowest = Math.min(...loss?.filter(Number.isFinite) ?? []);
      const between = loss?.filter((value, row) => value === lowest || Math.abs(position![row] - 0.5) < 0.53);
      const [, up] = curveWindow(between && !concealed.value ? [{ y: between }] : [], LINEAR, 1);
      return curveBackdrop(sheet, [across, up], LINEAR, { titles: [ALONG, "loss"], x: { tickvals: [0, 0.5, 1] } });
    },
    marks(frame) {
      const shown = line.answer.value;
      if (!shown?.loss.length || concealed.value) return [];
      const { position, loss } = shown;
      const ends = shown.runs.map((index, end) => {
        const run = runs.value[index];
        const at = frame.project(end, loss[Math.round(rowAmong(position, end))]);
        return { run, text: run.label, at, color: runColor(frame.palette, run) };
      });
      const points = linePoints(frame, position, loss);
      return [
        { kind: "line", points, color: frame.palette.muted, width: 0.75 * lineWidth(frame) },
        ...ends.map(({ run, at }) => headMark(frame, run, at)),
        ...labelMarks(frame, ends, [], [points]),
      ];
    },
    readout(frame, at) {
      const { position, loss } = line.answer.value ?? {};
      if (!position?.length || concealed.value) return [];
      const row = Math.round(rowAmong(position, frame.locate(...at)![0]));
      return tooltip(frame, at, [{
        name: `loss ${formatNumber(loss![row])} at ${formatShare(position[row])} of the way`,
      }]);
    },
  };
}
