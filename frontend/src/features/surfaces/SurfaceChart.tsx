/** Loss, gradient norm or rate along each run. */

import { computed } from "@preact/signals";
import { Segmented } from "../../controls/Segmented.tsx";
import { Select } from "../../controls/Select.tsx";
import { formatNumber } from "../../format.ts";
import type { Chart as Choices, Floor } from "../../generated.ts";
import { Chart, chartDrawing } from "../../plots/Chart.tsx";
import { type Curve, logScale, type Scale } from "../../plots/curves.ts";
import { perFigure, useFigure } from "../../state/context.ts";
import { simpleJob } from "../../state/requests.ts";
import { surfaceOf } from "../../state/surface.ts";
import { rowAt, tracksOf } from "../../state/tracks.ts";
import { drawnIn, pathsAre } from "../../workbench/feature.ts";

const QUANTITIES = { loss: "Loss", gradient_norm: "Gradient norm", lr: "Learning rate" };
/** A path may lie this share of its start's loss below a minimum, which a search finds only so well on a crease. */
const ROUNDING = 1e-6;
const AGAINST = { step: "step", evaluations: "gradient evaluations" };

export const surfaceChartOf = perFigure((figure) => {
  const { concealed, resource, scene, setView, steps, view } = figure;
  const { shownTracks, tracksAreStale } = tracksOf(figure);
  const { pathsArrived, surfaceKey } = surfaceOf(figure);

  const choices = computed(() => view.value.chart);
  const choose = (change: Partial<Choices>) => setView({ chart: { ...choices.value, ...change } });
  const everyStep = computed(() => Float64Array.from({ length: steps.value + 1 }, (_, step) => step));

  const curves = computed(() =>
    shownTracks.value.flatMap(({ run, track }): Curve[] => {
      const { quantity, against } = choices.value;
      const x = against === "step" ? track.series.step ?? everyStep.value : track.series.evaluations;
      const y = track.series[quantity];
      if (!x || !y) return [];
      const runaway = quantity !== "lr" && track.ending?.status === "diverged";
      const curve = { run, x, y, runaway, rowAt: (step: number) => rowAt(track, step) };
      const { average_loss } = track.series;
      if (quantity !== "loss") return [curve];
      const average = { ...curve, y: average_loss, dotted: true, meaning: "average" };
      if (average_loss) return [{ ...curve, faint: true, meaning: "iterate" }, average];
      return [against === "step" && pathsAre(figure, "faint") ? { ...curve, faint: true, meaning: "one run" } : curve];
    })
  );

  const floor = resource(simpleJob<Floor>("floor", true), () => {
    const { surface, start } = scene.value;
    if (!surface || !pathsArrived.value) return null;
    // Any start of the right size will do.
    return { scene: { surface, start: start.map(() => 0), runs: [] }, subject: surfaceKey.value };
  }).answer;

  /** What a log axis measures the loss from: the function's minimum, if it has one that no path goes below. */
  const minimum = computed(() => {
    const { quantity, scale } = choices.value;
    if (quantity !== "loss" || scale !== "log" || !floor.value?.is_minimum) return null;
    const { loss } = floor.value;
    for (const { y } of concealed.value ? [] : curves.value) {
      const least = loss - ROUNDING * Math.max(Math.abs(loss), y[0] - loss);
      for (let row = 0; row < y.length; row++) if (y[row] < least) return null;
    }
    return Math.abs(loss) < 1e-12 ? 0 : loss;
  });

  const scale = computed((): Scale => {
    if (choices.value.scale === "linear") return { log: false, floor: 0 };
    return minimum.value === null ? logScale(concealed.value ? [] : curves.value) : { log: true, floor: minimum.value };
  });

  const note = computed(() =>
    minimum.value ? `Shown as the gap to the minimum, ${formatNumber(minimum.value, 5)}` : ""
  );

  const chart = chartDrawing(figure, {
    label: () => `${QUANTITIES[choices.value.quantity]} of each run, by ${AGAINST[choices.value.against]}`,
    role: "chart",
    key: () => note.value ? [{ text: note.value }] : [],
    stale: tracksAreStale,
    curves: () => curves.value,
    quantity: () => choices.value.quantity,
    scale: () => scale.value,
    titles: () => [
      AGAINST[choices.value.against],
      minimum.value ? "loss − minimum" : QUANTITIES[choices.value.quantity].toLowerCase(),
    ],
    underKey: () => drawnIn(figure).flatMap((drawn) => drawn.chartKey?.() ?? []),
    againstStep: () => choices.value.against === "step",
    under: (...given) => drawnIn(figure).flatMap((drawn) => drawn.chart?.(...given) ?? []),
  });
  return { chart, choices, choose, note };
});

export function SurfaceChart() {
  const { chart, choices, choose, note } = useFigure(surfaceChartOf);
  const { quantity, against, scale } = choices.value;
  return (
    <>
      <div class="chart-title">
        <Select label="Quantity" choices={QUANTITIES} value={quantity} onChange={(quantity) => choose({ quantity })} />
        <span>by</span>
        <Select label="Against" choices={AGAINST} value={against} onChange={(against) => choose({ against })} />
        <Segmented
          label="Scale"
          choices={{ log: "log", linear: "linear" }}
          value={scale}
          onChange={(scale) => choose({ scale })}
        />
      </div>
      {note.value && <p class="chart-note">{note}</p>}
      <Chart drawing={chart} />
    </>
  );
}
