/** The views beside the plane: the error along each eigenvector, the Hessian's spectrum, and pictures. */

import { computed } from "@preact/signals";
import { counted, formatNumber } from "../../format.ts";
import type { Run, SideFrames, SideMessage } from "../../generated.ts";
import type { Window } from "../../geometry.ts";
import { chartDrawing } from "../../plots/Chart.tsx";
import { type Curve, curveBackdrop, curveWindow, heightsOn, logScale } from "../../plots/curves.ts";
import { bestGrid, type Frame, linePoints } from "../../plots/frame.ts";
import { smallPrint } from "../../plots/legend.ts";
import { boxPath, type Mark } from "../../plots/marks.ts";
import { blankCanvas } from "../../plots/paint.ts";
import { lineWidth, nameMarks } from "../../plots/paths.ts";
import type { Drawing } from "../../plots/Plot.tsx";
import { blankBackdrop } from "../../plots/plotly.ts";
import { perFigure } from "../../state/context.ts";
import { steady, trailing } from "../../state/derived.ts";
import { simpleJob } from "../../state/requests.ts";
import { runColor } from "../../state/theme.ts";
import { rowAmong, tracksOf } from "../../state/tracks.ts";
import { functionOf } from "./state.ts";

const MOST_CHARTS = 4;
/** From the strongest direction to the weakest. They read on light and on dark. */
const STRENGTHS = ["#e8a013", "#ec7a2e", "#e0554f", "#c2468a", "#9256c0", "#5b74d6", "#2b9bc4"];
const strengthColor = (mode: number, count: number) =>
  STRENGTHS[Math.round(mode / Math.max(1, count - 1) * (STRENGTHS.length - 1))];
/** Errors below this are drawn on the chart's floor. */
const LEAST_ERROR = 1e-8;
const [MOST_ROWS, PEAKS] = [1200, 50];

/** The highest in each `stride` of rows. */
function errorsAlong({ step, strengths, values }: SideFrames, mode: number, stride: number): Float64Array {
  const errors = new Float64Array(Math.ceil(step.length / stride)).fill(LEAST_ERROR);
  for (let row = 0; row < step.length; row++) {
    const at = Math.floor(row / stride);
    errors[at] = Math.max(errors[at], values[row * strengths.length + mode]);
  }
  return errors;
}

function frameAt({ step, values }: SideFrames, at: number) {
  const [row, width] = [Math.floor(rowAmong(step, at)), values.length / step.length];
  return values.subarray(row * width, (row + 1) * width);
}

/** Blue below zero and red above it, over the page. */
function picture(pixels: ArrayLike<number>): HTMLCanvasElement {
  const side = Math.sqrt(pixels.length);
  const context = blankCanvas(side, side);
  const image = context.createImageData(side, side);
  for (let at = 0; at < pixels.length; at++) {
    image.data.set([...pixels[at] > 0 ? [222, 84, 52] : [48, 116, 196], 255 * Math.abs(pixels[at]) ** 0.7], 4 * at);
  }
  context.putImageData(image, 0, 0);
  return context.canvas;
}

export const sidesOf = perFigure((figure) => {
  const { concealed, inGesture, resource, runs, sceneToCompute, steps, subject, watch } = figure;
  const { functionInfo, side, size } = functionOf(figure);
  const { tracks } = tracksOf(figure);

  const shownRuns = computed(() => [...runs.value.keys()].filter((index) => !runs.value[index].hidden));

  /** Long runs take more than a frame to draw here. In a gesture they follow a few times a second, by their peaks. */
  const isHurried = computed(() => inGesture.value && steps.value * shownRuns.value.length > MOST_ROWS);
  const sceneShown = trailing(sceneToCompute, isHurried, watch);

  const { answer, stale } = resource(simpleJob<SideMessage>("side"), () =>
    side.value &&
    { scene: sceneShown.value, ask: { side: side.value }, subject: side.value + subject.value });
  const shown = computed((): { run: Run; frames: SideFrames }[] =>
    answer.value ? shownRuns.value.map((index) => ({ run: runs.value[index], frames: answer.value!.runs[index] })) : []
  );
  const strengths = computed(() => [...answer.value?.runs[0]?.strengths ?? []]);

  const diverged = steady(() => tracks.value.map((track) => track?.ending?.status === "diverged"));
  const modeCurves = computed(() =>
    (side.value === "modes" && answer.value?.runs || []).map((frames, index) => {
      const stride = isHurried.value ? Math.ceil(frames.step.length / PEAKS) : 1;
      const x = frames.step.filter((_, row) => row % stride === 0);
      return Array.from(frames.strengths, (strength, mode): Curve => ({
        run: {
          ...runs.value[index],
          label: `${functionInfo.value!.modes![1]} ${formatNumber(strength, 2)}`,
          color: strengthColor(mode, frames.strengths.length),
          dash: "solid",
        },
        x,
        y: errorsAlong(frames, mode, stride),
        runaway: diverged.value[index],
        rowAt: (at) => rowAmong(x, at),
      }));
    })
  );

  /** From each error's start, by the factor that theory gives a step. */
  function theoryMarks(frame: Frame, index: number): Mark[] {
    const last = frame.window[0][1];
    return [...answer.value?.runs[index].rates ?? []].filter(Number.isFinite).map((rate, mode) => {
      const { run, y } = modeCurves.value[index][mode];
      const heights = [0, last].map((step) => Math.log10(y[0]) + step * Math.log10(Math.max(rate, 1e-30)));
      const [color, { rem }] = [runColor(frame.palette, run), frame];
      return { kind: "line", points: linePoints(frame, [0, last], heights), color, width: rem / 14, dash: [5, 4] };
    });
  }

  const modeKey = () =>
    strengths.value.map((strength, mode, all) => ({
      text: `${mode ? "" : functionInfo.value!.modes![1] + " = "}${formatNumber(strength, 2)}`,
      color: strengthColor(mode, all.length),
    }));

  const modeCharts = Array.from({ length: MOST_CHARTS }, (_, place) => {
    const index = () => shownRuns.value[place];
    return chartDrawing(figure, {
      label: () => `Errors of ${runs.value[index()]?.label}`,
      key: () => place ? [] : modeKey(),
      stale,
      curves: () => modeCurves.value[index()] ?? [],
      alongside: () => concealed.value ? [] : shownRuns.value.flatMap((index) => modeCurves.value[index] ?? []),
      scale: () => ({ log: true, floor: 0 }),
      titles: () => ["step", "error"],
      againstStep: () => true,
      under: (frame) => modeCurves.value[index()] ? theoryMarks(frame, index()) : [],
    });
  });
  const hasTheory = computed(() => shown.value.some(({ frames }) => frames.rates.some(Number.isFinite)));

  /** Rounding about zero does not count as negative. */
  const spectrumAxes = steady(() => {
    const all = shown.value.flatMap(({ frames }) =>
      (concealed.value ? [0] : [0, Infinity]).map((step) => ({ y: frameAt(frames, step) }))
    );
    const [scale, count] = [logScale(all), all[0]?.y.length ?? 2];
    const top = Math.max(...all.map(({ y }) => Math.max(-y[0], y.at(-1)!)).filter(Number.isFinite), 1e-30);
    if (scale.linearWithin) scale.linearWithin = 10 ** (Math.round(Math.log10(top)) - 2);
    return { window: [[0.5, count + 0.5], curveWindow(all, scale, count)[1]] as Window, scale, count };
  });

  const spectrum: Drawing = {
    part: "spectrum",
    label: () => "The Hessian's eigenvalues",
    stale,
    backdrop(sheet) {
      const { window, scale, count } = spectrumAxes.value;
      const across = count < size.value ? `${count} Lanczos estimates, from the lowest` : "from the lowest";
      return curveBackdrop(sheet, window, scale, { titles: [across, "eigenvalue"], x: count < 8 ? { dtick: 1 } : {} });
    },
    marks(frame, step) {
      const { scale, count } = spectrumAxes.value;
      const { box, palette, rem } = frame;
      let notes = 0;
      return shown.value.flatMap(({ run, frames }): Mark[] => {
        const [values, color] = [frameAt(frames, step), runColor(palette, run)];
        const heights = heightsOn(frame, values, scale);
        const points = [...heights].flatMap((at, rank) => frame.project(rank + 1, Math.min(at, frame.window[1][1])));
        const negative = values.filter((value) => value < -1e-6 * Math.abs(values.at(-1)!)).length;
        const text = `${run.label}: ${counted(negative, count < size.value ? "estimate" : "eigenvalue")} below 0`;
        const y = () => box.top + box.height - (0.8 + 1.1 * notes++) * rem;
        return [
          { kind: "line", points, color, width: lineWidth(frame) / 2, opacity: 0.5 },
          { kind: "dots", points, color, radius: (count > 40 ? 0.12 : 0.2) * rem },
          ...negative
            ? [{ ...smallPrint(frame, text, box.left + box.width, y(), "right"), color, halo: palette.page }]
            : [],
        ];
      });
    },
  };

  const pictures: Drawing = {
    part: "pictures",
    label: () => "Each run's picture at this step",
    stale,
    backdrop: blankBackdrop,
    marks(frame, step) {
      if (!shown.value.length) return [];
      const { box, rem, palette } = frame;
      const [gap, title] = [0.7 * rem, 1.5 * rem];
      const { columns, rows, size } = bestGrid(shown.value.length, (columns, rows) => (
        { size: Math.min((box.width + gap) / columns - gap, box.height / rows - title) }
      ));
      return shown.value.flatMap(({ run, frames }, place): Mark[] => {
        const left = box.left + (box.width + gap) / 2 + (place % columns - columns / 2) * (size + gap);
        const top = box.top + box.height / 2 + (Math.floor(place / columns) - rows / 2) * (size + title) + title;
        const tile = { left, top, width: size, height: size };
        return [
          ...nameMarks(frame, run, left, top - 0.65 * rem, size).marks,
          { kind: "picture", source: picture(frameAt(frames, step)), box: tile },
          { kind: "shape", path: boxPath(tile), color: palette.rule, stroke: { width: 1, join: "round" } },
        ];
      });
    },
  };

  const sideDrawings = computed((): Drawing[] => {
    if (side.value === "modes") return modeCharts.slice(0, shownRuns.value.length);
    return side.value ? [{ spectrum, picture: pictures }[side.value]] : [];
  });
  return { hasTheory, modeCharts, modeKey, shownRuns, sideDrawings };
});
