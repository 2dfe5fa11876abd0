/** The views of a model that was measured elsewhere. They are a network's, with their numbers from the scene. */

import { computed, signal } from "@preact/signals";
import { formatNumber } from "../../../format.ts";
import type { Grid, Line } from "../../../generated.ts";
import type { Point } from "../../../geometry.ts";
import { chartDrawing } from "../../../plots/Chart.tsx";
import { type Curve, logScale } from "../../../plots/curves.ts";
import { createLandscape } from "../../../plots/Landscape.tsx";
import { perFigure } from "../../../state/context.ts";
import { lastKnown } from "../../../state/derived.ts";
import { simpleJob } from "../../../state/requests.ts";
import { rowAmong, rowAt, tracksOf } from "../../../state/tracks.ts";
import type { Drawn } from "../../../workbench/feature.ts";
import type { Outcome } from "../../../workbench/RunCard.tsx";
import { networkPartsOf, PARTS } from "../parts.ts";
import { axisNames } from "../plane.ts";
import { networkOf } from "../scene.ts";
import { LINEAR, lineDrawing, sharpnessChart } from "../solutions.ts";

const OWN_PARTS = ["landscape", "diagnostics", "diagnostics:sharpness", "diagnostics:line", "picker"] as const;
export const RECORDED_PARTS = Object.fromEntries(OWN_PARTS.map((part) => [part, PARTS[part]]));

export const recordedOf = perFigure((figure) => {
  const { resource, runs, scene, shows, view } = figure;
  const { between } = networkOf(figure);
  const { shownDiagnostics, showsLandscape } = networkPartsOf(figure);
  const { shownTracks, tracksAreStale: stale } = tracksOf(figure);
  const recorded = lastKnown(() => scene.value.recorded);
  const unit = () => recorded.value.unit;

  const grid = resource(
    simpleJob<Grid>("recorded_grid"),
    () => scene.value.recorded && { scene: { recorded: recorded.value, runs: [] } },
  );
  const checkpoints = computed(() =>
    shownTracks.value.map(({ run, track }) => {
      const { loss, plane_loss, x, y, step = Float64Array.from(loss.keys()) } = track.series;
      return { run, track, projection: { step, x, y, true_loss: loss, plane_loss } };
    })
  );
  const starts = computed(() =>
    checkpoints.value.map(({ run, projection: { x, y } }) => ({ run, at: [x[0], y[0]] as Point }))
  );
  const shareStart = computed(() => new Set(starts.value.map(({ at }) => String(at))).size === 1);

  const landscape = createLandscape(figure, {
    grid: grid.answer,
    stale: grid.stale,
    domain: () => recorded.value.window,
    axes: () => axisNames(recorded.value.plane, recorded.value.explained),
    start: () => shareStart.value ? starts.value[0].at : [NaN, NaN],
    ownStarts: () => shareStart.value ? [] : starts.value.map((start) => ({ ...start, move() {} })),
    moveStart() {},
    canMoveStart: () => false,
    trails: (step) =>
      checkpoints.value.map(({ run, track, projection: { x, y } }) => ({
        run,
        x,
        y,
        row: rowAt(track, step),
        ending: track.ending,
      })),
  });

  const losses = computed(() =>
    checkpoints.value.flatMap(({ run, track, projection: { step: x, true_loss, plane_loss } }): Curve[] => {
      const curve = {
        run,
        x,
        runaway: track.ending?.status === "diverged",
        rowAt: (step: number) => rowAt(track, step),
      };
      return [{ ...curve, y: true_loss, meaning: "true" }, {
        ...curve,
        y: plane_loss,
        dotted: true,
        meaning: "in the plane",
      }];
    })
  );
  const chart = chartDrawing(figure, {
    label: () => `Loss of each run, by ${unit()}`,
    role: "chart",
    stale,
    curves: () => losses.value,
    scale: () => view.value.chart.scale === "log" ? logScale(losses.value) : LINEAR,
    titles: () => [unit(), "loss"],
    againstStep: () => true,
  });

  /** It was measured at only some checkpoints. */
  const sharpnessCurves = computed(() =>
    checkpoints.value.flatMap(({ run, track, projection }): Curve[] => {
      const { sharpness } = track.series;
      const [x, y] = [projection.step, sharpness].map((all) => all.filter((_, row) => !Number.isNaN(sharpness[row])));
      return y.length ? [{ run, x, y, rowAt: (step) => rowAmong(x, step) }] : [];
    })
  );

  const line = computed((): Line | null => {
    if (!between.value) return null;
    const [from, to] = between.value.map((index) => runs.value[index].slot);
    const found = recorded.value.lines.find(({ slots }) => from !== to && slots.includes(from) && slots.includes(to));
    const turned = <Value>(values: Value[] = []) => found?.slots[0] === from ? values : values.toReversed();
    return {
      type: "line",
      runs: between.value,
      note: found ? "" : "No line was measured between these two.",
      position: Float64Array.from(turned(found?.position), (share) => found!.slots[0] === from ? share : 1 - share),
      loss: Float64Array.from(turned(found?.loss), (loss) => loss ?? NaN),
    };
  });

  const sharpness = sharpnessChart(figure, sharpnessCurves, stale, unit);
  const lineBetween = lineDrawing(figure, { answer: line, stale: signal(false) });
  const diagnosticPlots = computed(() => ({
    ...runs.value.some((run) => (run.sharpness as unknown[] | undefined)?.some((value) => value !== null)) &&
      { sharpness },
    ...recorded.value.lines.length > 0 && { line: lineBetween },
  }));
  const shownPlots = computed(() =>
    Object.entries(diagnosticPlots.value).flatMap(([name, plot]) =>
      shownDiagnostics.value.includes(name as never) ? [plot] : []
    )
  );

  const note = computed(() =>
    [recorded.value.note, unit() !== "step" && `A step here is ${/^\d/.test(unit()) ? "" : "one "}${unit()}.`].filter(
      Boolean,
    ).join(" ")
  );
  const outcome: Outcome = (series, row) => [[`loss ${formatNumber(series.loss[row])}`, ""]];
  const chartIsMain = computed(() => shows("chart") && !showsLandscape.value);
  const drawn: Drawn = {
    plots: () =>
      !scene.value.recorded ? [] : [
        showsLandscape.value && landscape.drawing,
        shows("chart") && (chartIsMain.value ? { ...chart, role: "main", part: "chart" } : chart),
        ...shownPlots.value,
      ],
    notes: () => [!!scene.value.recorded && showsLandscape.value && note.value],
  };
  return { chart, chartIsMain, checkpoints, diagnosticPlots, drawn, landscape, note, outcome, recorded };
});
