/** Each run's model at the step on show, against the surface's data. */

import { computed } from "@preact/signals";
import type { Window } from "../../geometry.ts";
import { boxWithin, flatFrame, type Frame, isLopsided, linePoints, shapedLike } from "../../plots/frame.ts";
import { axisRoom, axisTitles } from "../../plots/legend.ts";
import { levelLine } from "../../plots/levelLine.ts";
import { type Mark, markerPoints, runDash } from "../../plots/marks.ts";
import { lineWidth } from "../../plots/paths.ts";
import { type Drawing, Plot } from "../../plots/Plot.tsx";
import { flatLayout } from "../../plots/plotly.ts";
import { perFigure, useFigure } from "../../state/context.ts";
import { steady } from "../../state/derived.ts";
import { probe, type Probed } from "../../state/probe.ts";
import { surfaceOf } from "../../state/surface.ts";
import { runColor } from "../../state/theme.ts";
import { rowAt, tracksOf, valueAt } from "../../state/tracks.ts";

function dataMarks({ project, rem, palette }: Frame, { x, y, classes }: Probed): Mark[] {
  return [true, false].map((filled) => ({
    kind: "area",
    points: [...x.keys()].filter((row) => (!classes || classes[row] > 0) === filled)
      .flatMap((row) => [...markerPoints(0, ...project(x[row], y[row]), 0.2 * rem), NaN, NaN]),
    color: filled ? palette.ink : palette.page,
    outline: { color: palette.ink, width: rem / 14 },
  }));
}

export const dataPlotOf = perFigure((figure) => {
  const { described, position, runs, shows } = figure;
  const { inspected, onSurface, surfaceInfo } = surfaceOf(figure);
  const { shownTracks, tracks } = tracksOf(figure);
  const hasTable = computed(() => onSurface.value && described.value.options.some(({ name }) => name === "batch_size"));
  const isShown = computed(() => hasTable.value && inspected.value === null && shows("data"));

  const model = probe(figure, "model", () =>
    isShown.value
      ? runs.value.flatMap((_, index) => {
        const track = tracks.value[index];
        return ["x", "y"].map((axis) => track ? valueAt(track.series[axis], rowAt(track, position.value)) : 0);
      })
      : null);

  const extent = steady(() => model.value && [...model.value.window]);
  const classifies = computed(() => model.value?.classes !== undefined);

  function modelMarks(frame: Frame, { nodes_x, nodes_y, values, classes }: Probed): Mark[] {
    const size = nodes_x.length * (classes ? nodes_y.length : 1);
    const width = lineWidth(frame);
    return shownTracks.value.flatMap(({ run, index }): Mark[] => {
      const own = values.subarray(index * size, (index + 1) * size);
      const line = {
        kind: "line",
        color: runColor(frame.palette, run),
        width,
        dash: runDash(run, width),
      } as const;
      if (!classes) return [{ ...line, points: linePoints(frame, nodes_x, own) }];
      const where = (level: number) =>
        levelLine(nodes_x.length, nodes_y.length, (node) => own[node] - level).map((node, at) =>
          Number.isNaN(node)
            ? NaN
            : at % 2
            ? frame.project(0, valueAt(nodes_y, node))[1]
            : frame.project(valueAt(nodes_x, node), 0)[0]
        );
      return [{ ...line, points: [...where(-1), ...where(1)], width: width / 2, opacity: 0.35 }, {
        ...line,
        points: where(0),
      }];
    });
  }

  const drawing: Drawing = {
    part: "data",
    label: () => "Each run's model at this step, against the data",
    backdrop(sheet) {
      if (!extent.value) return null;
      const [x0, x1, y0, y1] = extent.value;
      const window: Window = [[x0, x1], [y0, y1]];
      const box = boxWithin(sheet, axisRoom(window[1]), 0.3, 0.8, 2.6);
      // A margin is measured square to its boundary.
      const frame = flatFrame(sheet, classifies.value && !isLopsided(window) ? shapedLike(window, box) : box, window);
      const axis = { showline: true, mirror: true, linecolor: sheet.palette.rule, nticks: 6 };
      return {
        frame,
        data: [],
        layout: flatLayout(frame, axis, axis),
        under: axisTitles(frame, surfaceInfo.value.data_axes!),
      };
    },
    marks(frame) {
      const answer = model.value;
      return answer ? [...modelMarks(frame, answer), ...dataMarks(frame, answer)] : [];
    },
  };
  return { classifies, drawing, extent, hasTable };
});

export function DataPlot() {
  const { classifies, drawing, extent } = useFigure(dataPlotOf);
  if (!extent.value) return null;
  return (
    <section class="data-plot" aria-label="The model and the data">
      <p>
        <strong>The model and the data</strong>
        {classifies.value ? "Each run’s boundary, and its margins at ±1" : "What each run predicts at this step"}
      </p>
      <Plot drawing={drawing} />
    </section>
  );
}
