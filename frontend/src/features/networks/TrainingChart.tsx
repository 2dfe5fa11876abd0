/** Loss or accuracy along each run, on the training rows and on the test rows. */

import { computed } from "@preact/signals";
import { Segmented } from "../../controls/Segmented.tsx";
import { Select } from "../../controls/Select.tsx";
import { Chart, chartDrawing } from "../../plots/Chart.tsx";
import { type Curve, logScale } from "../../plots/curves.ts";
import { perFigure, useFigure } from "../../state/context.ts";
import { rowAt, tracksOf } from "../../state/tracks.ts";
import { ofMembers } from "./ensembles.ts";
import { networkOf } from "./scene.ts";

const QUANTITIES = { loss: "Loss", accuracy: "Accuracy" };

export const trainingChartOf = perFigure((figure) => {
  const { view } = figure;
  const { classifies, networkInfo, networkView } = networkOf(figure);
  const { shownTracks, tracksAreStale } = tracksOf(figure);

  const quantity = computed(() => classifies.value ? networkView.value.quantity : "loss");
  const curves = computed(() =>
    shownTracks.value.flatMap(({ run, track }): Curve[] => {
      const runaway = quantity.value === "loss" && track.ending?.status === "diverged";
      const curve = { run, x: track.series.step, runaway, rowAt: (step: number) => rowAt(track, step) };
      const test = { ...curve, y: track.series[`test_${quantity.value}`], dotted: true, meaning: "test" };
      const members = ofMembers(track.series, `member_test_${quantity.value}`).map((y, member) => (
        { ...curve, y, dotted: true, faint: true, ...!member && { meaning: "a member’s test" } }
      ));
      return [
        { ...curve, y: track.series[quantity.value], meaning: "train" },
        ...networkInfo.value.test_rows ? [test, ...members] : [],
      ];
    })
  );

  const canBeLog = computed(() => quantity.value === "loss");
  const isLog = computed(() => canBeLog.value && view.value.chart.scale === "log");

  const trainingChart = chartDrawing(figure, {
    label: () => `${QUANTITIES[quantity.value]} of each run, by step`,
    role: "chart",
    stale: tracksAreStale,
    curves: () => curves.value,
    quantity: () => quantity.value,
    scale: () =>
      isLog.value ? logScale(curves.value) : { log: false, floor: 0, percent: quantity.value === "accuracy" },
    titles: () => ["step", quantity.value],
    againstStep: () => true,
  });

  return { canBeLog, quantity, trainingChart };
});

export function ScaleChoice() {
  const { setView, view } = useFigure();
  const { chart } = view.value;
  return (
    <Segmented
      label="Scale"
      choices={{ log: "log", linear: "linear" }}
      value={chart.scale}
      onChange={(scale) => setView({ chart: { ...chart, scale } })}
    />
  );
}

export function TrainingChart() {
  const { choose, classifies } = useFigure(networkOf);
  const { canBeLog, quantity, trainingChart } = useFigure(trainingChartOf);
  return (
    <>
      <div class="chart-title">
        {classifies.value
          ? (
            <Select
              label="Quantity"
              choices={QUANTITIES}
              value={quantity.value}
              onChange={(quantity) => choose({ quantity })}
            />
          )
          : <strong>Loss</strong>}
        {canBeLog.value && <ScaleChoice />}
      </div>
      <Chart drawing={trainingChart} />
    </>
  );
}
