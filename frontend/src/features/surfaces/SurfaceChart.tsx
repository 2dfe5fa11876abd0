/** Loss, gradient norm or rate along each run. */

import { computed } from "@preact/signals";
import { Segmented } from "../../controls/Segmented.tsx";
import { Select } from "../../controls/Select.tsx";
import { formatNumber } from "../../format.ts";
import type { Chart as Choices, Floor } from "../../generated.ts";
import { Chart, chartDrawing } from "../../plots/Chart.tsx";
import type { Curve } from "../../plots/curves.ts";
import { perFigure, useFigure } from "../../state/context.ts";
import { simpleJob } from "../../state/requests.ts";
import { surfaceOf } from "../../state/surface.ts";
import { rowAt, tracksOf } from "../../state/tracks.ts";
import { drawnIn, pathsAre } from "../../workbench/feature.ts";

const QUANTITIES = { loss: "Loss", gradient_norm: "Gradient norm", lr: "Learning rate" };
const AGAINST = { step: "step", evaluations: "gradient evaluations" };

export const surfaceChartOf = perFigure((figure) => {
  const { concealed, resource, setView, steps, view } = figure;
  const { shownTracks, tracksAreStale } = tracksOf(figure);
  const { bareSurface, onSurface, pathsArrived, surfaceKey } = surfaceOf(figure);

  const choices = computed(() => view.value.chart);
  const choose = (change: Partial<Choices>) => setView({ chart: { ...choices.value, ...change } });
  const everyStep = computed(() => Float64Array.from({ length: steps.value + 1 }, (_, step) => step));

  const curves = computed(() =>
    shownTracks.value.flatMap(({ run, track }): Curve[] => {
      const { quantity, against } = choices.value;
      const x = against === "step" ? everyStep.value : track.series.evaluations;
      const y = track.series[quantity];
      if (!x || !y) return [];
      const runaway = quantity !== "lr" && track.ending?.status === "diverged";
      const curve = { run, x, y, runaway, rowAt: (step: number) => rowAt(track, step) };
      const { average_loss } = track.series;
      if (quantity !== "loss") return [curve];
      if (average_loss) return [{ ...curve, faint: true }, { ...curve, y: average_loss, dotted: true }];
      return [{ ...curve, faint: against === "step" && pathsAre(figure, "faint") }];
    })
  );

  const floor = resource(
    simpleJob<Floor>("floor", true),
    () => onSurface.value && pathsArrived.value && { scene: bareSurface(), subject: surfaceKey.value },
  ).answer;

  /** What a log axis measures the loss from: the lowest value in the domain or on a path. */
  const lowest = computed(() => {
    if (choices.value.quantity !== "loss" || choices.value.scale !== "log") return 0;
    let low = Number.isFinite(floor.value?.loss) ? floor.value!.loss : 0;
    for (const { y } of concealed.value ? [] : curves.value) {
      for (let row = 0; row < y.length; row++) if (y[row] < low) low = y[row];
    }
    return Math.abs(low) < 1e-12 ? 0 : low;
  });

  const gapNote = computed(() =>
    lowest.value ? `Shown as the gap to the lowest loss, ${formatNumber(lowest.value, 5)}` : ""
  );

  const chart = chartDrawing(figure, {
    label: () => `${QUANTITIES[choices.value.quantity]} of each run, by ${AGAINST[choices.value.against]}`,
    role: "chart",
    key: () => gapNote.value ? [{ text: gapNote.value }] : [],
    stale: tracksAreStale,
    curves: () => curves.value,
    scale: () => ({ log: choices.value.scale === "log", floor: lowest.value }),
    againstStep: () => choices.value.against === "step",
    under: (...given) => drawnIn(figure).flatMap((drawn) => drawn.chart?.(...given) ?? []),
  });
  return { chart, choices, choose, gapNote };
});

export function SurfaceChart() {
  const { chart, choices, choose, gapNote } = useFigure(surfaceChartOf);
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
      {gapNote.value && <p class="chart-note">{gapNote}</p>}
      <Chart drawing={chart} />
    </>
  );
}
