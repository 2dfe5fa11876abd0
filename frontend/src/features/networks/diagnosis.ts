/** The diagnostic plots. Their axes cover all steps, so that they hold still during playback. */

import { computed } from "@preact/signals";
import { formatNumber, formatShare } from "../../format.ts";
import type { Diagnostics, Line } from "../../generated.ts";
import type { Point } from "../../geometry.ts";
import { type Curve, curveBackdrop, curveMarks, curveReadout, curveWindow, heightsOn } from "../../plots/curves.ts";
import { linePoints } from "../../plots/frame.ts";
import { tooltip } from "../../plots/legend.ts";
import type { Mark } from "../../plots/marks.ts";
import { headMark, lineWidth } from "../../plots/paths.ts";
import type { Drawing } from "../../plots/Plot.tsx";
import { perFigure } from "../../state/context.ts";
import { simpleJob } from "../../state/requests.ts";
import { runColor } from "../../state/theme.ts";
import { rowAmong, tracksOf } from "../../state/tracks.ts";
import { BINS, sharedHistograms } from "./histograms.ts";
import { errorSplitOf } from "./ensembles.ts";
import { networkPartsOf } from "./parts.ts";
import { frameAt, perRunJob, withMessages } from "./results.ts";
import { networkOf } from "./scene.ts";
import { LINEAR, lineDrawing, LOG, noting, sharpnessChart } from "./solutions.ts";

/** The bars of the units that are off stand side by side, left of zero, on this share of the axis. */
const OFF_BARS = 0.12;

const upTo = (count: number) => Array.from({ length: count }, (_, index) => index);

export const diagnosticsOf = perFigure((figure) => {
  const { concealed, resource, runs } = figure;
  const { shownDiagnostics } = networkPartsOf(figure);
  const { between, networkInfo, question } = networkOf(figure);
  const { tracks } = tracksOf(figure);

  const diagnostics = resource(
    perRunJob<Diagnostics>("diagnostics"),
    () => shownDiagnostics.value.some((name) => name !== "line" && name !== "ensemble") && question(),
  );
  const line = resource(
    simpleJob<Line>("line"),
    () => shownDiagnostics.value.includes("line") && between.value && question({ between: between.value }),
  );

  const measured = computed(() =>
    withMessages(runs.value, diagnostics.answer.value?.runs).flatMap(({ run, index, message }) => {
      const runaway = tracks.value[index]?.ending?.status === "diverged";
      return message?.step.length && !concealed.value ? [{ ...message, run, runaway }] : [];
    })
  );
  const deepest = computed(() => Math.max(0, ...measured.value.map(({ depth }) => depth)));

  const normCurves = (step: number): Curve[] =>
    measured.value.map((message) => {
      const { run, depth, gradient_norm } = message;
      const from = frameAt(message, step) * (depth + 1);
      // Output layers line up, whatever the depth.
      return {
        run,
        x: [...upTo(depth), deepest.value],
        y: gradient_norm.subarray(from, from + depth + 1),
        rowAt: () => depth,
      };
    });

  const gradients: Drawing = {
    label: () => "Gradient norm by layer",
    part: "gradients",
    stale: diagnostics.stale,
    backdrop(sheet) {
      const all = measured.value.map(({ gradient_norm, runaway }) => ({
        y: gradient_norm.filter((norm) => norm > 0),
        runaway,
      }));
      const tickvals = upTo(deepest.value + 1);
      const ticktext = tickvals.map((layer) => layer < deepest.value ? String(layer + 1) : "output");
      const across: Point = [-0.3, deepest.value + 0.3];
      return curveBackdrop(sheet, [across, curveWindow(all, LOG, 1)[1]], LOG, {
        titles: ["layer", "gradient norm"],
        x: { tickvals, ticktext },
      });
    },
    marks: (frame, step) =>
      normCurves(step).flatMap((curve) => [
        ...curveMarks(frame, [curve], LOG, step),
        ...Array.from(
          heightsOn(frame, curve.y, LOG).slice(0, -1),
          (height, layer) => headMark(frame, curve.run, frame.project(layer, height), 0.25),
        ),
      ]),
    readout: (frame, at, step) =>
      curveReadout(frame, at, normCurves(step), LOG, step, (x) => x < deepest.value ? `layer ${x + 1}` : "output"),
  };

  const histograms = computed(() => {
    const spans = measured.value.flatMap((
      { span, depth, runaway },
    ) => [...runaway ? span.subarray(0, 2 * depth) : span]);
    const across: Point = [Math.min(0, ...spans), Math.max(1, ...spans)];
    const ofRuns = measured.value.map((message) => sharedHistograms(message, across));
    const all = ofRuns.flat();
    const tallest = all.reduce((most, { off, shares }) => Math.max(most, off, ...shares), 0);
    return { across, ofRuns, tallest, someAreOff: all.some(({ off }) => off > 0) };
  });

  /** A row for each hidden layer. All runs, layers and steps share one scale. */
  const activations: Drawing = {
    label: () => "Histogram of activations",
    part: "activations",
    key: noting(() =>
      deepest.value
        ? `The tallest bar is ${formatShare(histograms.value.tallest)}. All share its scale.`
        : networkInfo.value.layers.length < 3 && "There is no hidden layer."
    ),
    stale: diagnostics.stale,
    backdrop(sheet) {
      const { across: [left, right], someAreOff } = histograms.value;
      const layers = upTo(deepest.value);
      const y = { tickvals: layers, ticktext: layers.map((layer) => `layer ${layer + 1}`), ticklabelstandoff: 1 };
      const margin = (right - left) / 25;
      const from = Math.min(left - margin, someAreOff ? -OFF_BARS * (right - left) - margin / 2 : 0);
      return curveBackdrop(sheet, [[from, right + margin], [0, Math.max(1, deepest.value)]], LINEAR, {
        titles: ["activation", "share"],
        y,
      });
    },
    marks(frame, step) {
      const { across: [left, right], ofRuns, someAreOff, tallest } = histograms.value;
      const { box, palette, rem } = frame;
      const edges = upTo(BINS + 1).flatMap((edge) => Array(2).fill(left + (right - left) * edge / BINS));
      const width = OFF_BARS * (right - left) / ofRuns.length;
      // The shares in figures, one run beneath another, where a row has room for them.
      const size = Math.min(1.1 * rem, box.height / deepest.value / ofRuns.length / 1.25);
      return measured.value.flatMap((message, place) =>
        upTo(message.depth).flatMap((layer): Mark[] => {
          const { off, shares } = ofRuns[place][frameAt(message, step) * message.depth + layer];
          const color = runColor(palette, message.run);
          const bars = (x: number[], some: number[]) =>
            linePoints(
              frame,
              x,
              [0, ...some.flatMap((share) => [share, share]), 0].map((share) => layer + 0.88 * share / tallest),
            );
          const points = bars(edges, shares);
          const marks: Mark[] = [
            { kind: "area", points, color, opacity: 0.1 },
            { kind: "line", points, color, width: 0.6 * lineWidth(frame) },
          ];
          if (!someAreOff) return marks;
          const from = (place - ofRuns.length) * width;
          marks.push({
            kind: "area",
            points: bars([from, from, from + 0.9 * width, from + 0.9 * width], [off]),
            color,
          });
          const [x, middle] = frame.project(right, layer + 0.5);
          const text = `${ofRuns.length > 1 ? `${message.run.label}: ` : ""}${formatShare(off)} off`;
          const y = middle + (place - (ofRuns.length - 1) / 2) * 1.2 * size;
          return size < 0.75 * rem
            ? marks
            : [...marks, { kind: "text", text, x, y, size, color, align: "right", halo: palette.page }];
        })
      );
    },
    readout(frame, at, step) {
      const { across: [left, right], ofRuns } = histograms.value;
      const [x, y] = frame.locate(...at)!;
      const [layer, width] = [Math.floor(y), (right - left) / BINS];
      const bin = Math.min(BINS - 1, Math.floor((x - left) / width));
      const readings = measured.value.flatMap((message, place) => {
        if (layer >= message.depth) return [];
        const { off, shares } = ofRuns[place][frameAt(message, step) * message.depth + layer];
        const { run } = message;
        return [{ name: run.label, value: formatShare(shares[bin] ?? off, 1), color: runColor(frame.palette, run) }];
      });
      const range = [bin, bin + 1].map((edge) => formatNumber(left + edge * width, 2)).join(" to ");
      const name = `layer ${layer + 1}, ${bin < 0 ? "off" : range}`;
      return readings.length ? tooltip(frame, at, [{ name }, ...readings]) : [];
    },
  };

  const sharpnessCurves = computed(() =>
    measured.value.flatMap(({ run, step: x, sharpness, stability_limit, runaway }): Curve[] => {
      const curve = { run, x, rowAt: (step: number) => rowAmong(x, step) };
      const limit = stability_limit[0] > 0 &&
        { run, x, y: stability_limit, dotted: true, meaning: "2 / lr, the stability limit", rowAt: () => x.length - 1 };
      return [{ ...curve, y: sharpness, runaway, meaning: "sharpness" }, ...limit ? [limit] : []];
    })
  );

  const diagnosticPlots = {
    gradients,
    activations,
    sharpness: sharpnessChart(figure, sharpnessCurves, diagnostics.stale),
    line: lineDrawing(figure, line),
    ensemble: errorSplitOf(figure).errorSplit,
  };
  return { diagnosticPlots };
});
