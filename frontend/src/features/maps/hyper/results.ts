/** The hyperparameter map of the chosen run. */

import { computed } from "@preact/signals";
import type { HyperMap, HyperTile } from "../../../generated.ts";
import { perFigure } from "../../../state/context.ts";
import type { Job } from "../../../state/requests.ts";
import { gatherer } from "../raster.ts";
import { mapsOf } from "../state.ts";
import { mapAxesOf } from "./axes.ts";

/** The finest whole pass so far. */
export type Cells = Pick<HyperTile, "size" | "status" | "loss" | "steps" | "test_loss"> & {
  about: HyperMap;
};

const HYPERMAP: Job<HyperMap | HyperTile, { cells?: Cells; progress: number }> = {
  name: "hypermap",
  quiet: true,
  reader() {
    const gather = gatherer();
    let about: HyperMap;
    return (message, shown) => {
      const { size, offset, progress, ...tile } = message.type === "hyper_map" ? (about = message).coarse : message;
      const fields = [tile.status, tile.loss, tile.steps, tile.test_loss].filter((field) => field !== undefined);
      const [status, loss, steps, test_loss] = gather(size ** about.axes.length, offset, fields) ?? [];
      return { cells: status ? { about, size, status, loss, steps, test_loss } : shown?.cells, progress };
    };
  },
};

export const hypermapOf = perFigure((figure) => {
  const { resource, sceneToCompute, subject } = figure;
  const { drawnMap, resolution } = mapsOf(figure);
  const { axes, optionNamed, runIndex, usualRange } = mapAxesOf(figure);

  /** The mapped run alone, with the mapped options at their defaults: moving its handle asks for nothing new. */
  const hypermap = resource(HYPERMAP, () => {
    if (drawnMap.value !== "hypermap") return null;
    const defaults = Object.fromEntries(axes.value.map(({ option }) => [option, optionNamed(option).default]));
    const sides = axes.value.map((axis) => ({ ...axis, range: axis.range ?? usualRange(axis.option) }));
    return {
      scene: { ...sceneToCompute.value, runs: [{ ...sceneToCompute.value.runs[runIndex.value], ...defaults }] },
      ask: { axes: sides, resolution: resolution.value },
      subject: [subject.value, runIndex.value, ...Object.keys(defaults)].join(),
    };
  });

  const cells = computed(() => hypermap.answer.value?.cells ?? null);
  const about = computed(() => cells.value?.about ?? null);
  return { about, cells, hypermap };
});
