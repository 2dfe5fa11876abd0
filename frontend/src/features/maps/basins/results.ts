/** Each run's basin map, and the paths from the start under the pointer. */

import { computed, signal } from "@preact/signals";
import type { BasinMap, BasinTile, Scene, Share } from "../../../generated.ts";
import type { Point } from "../../../geometry.ts";
import { perFigure } from "../../../state/context.ts";
import type { Job } from "../../../state/requests.ts";
import { surfaceOf } from "../../../state/surface.ts";
import { PATHS } from "../../../state/tracks.ts";
import { gatherer } from "../raster.ts";
import { mapsOf } from "../state.ts";

/** The finest whole pass so far. */
export interface Basins {
  /** All that it depends on. */
  key: string;
  about: BasinMap;
  size: number;
  outcome: Uint8Array;
  shade: Uint8Array;
  shares: Share[];
  shades: [number, number] | null;
}

const BASINS: Job<BasinMap | BasinTile, { maps: (Basins | undefined)[]; progress: number }> = {
  name: "basins",
  quiet: true,
  reader({ scene, ask }, asked) {
    const edition = JSON.parse(asked).at(-1);
    const gather = gatherer();
    let about: BasinMap;
    function take(maps: (Basins | undefined)[], { run, size, offset, shares, shades, ...tile }: BasinTile) {
      const whole = gather(size * size, offset, [tile.outcome, tile.shade]);
      if (!whole) return maps;
      const key = JSON.stringify([{ ...scene as Scene, runs: (scene as Scene).runs[run] }, ask, edition]);
      // A change to one run leaves the maps of the others as fine as they are.
      if (maps[run]?.key === key && maps[run].size >= size) return maps;
      return Object.assign([...maps], {
        [run]: { key, about, size, outcome: whole[0], shade: whole[1], shares, shades },
      });
    }
    return (message, shown) =>
      message.type === "basin_map"
        ? { maps: (about = message).coarse.reduce(take, shown?.maps ?? []), progress: 0 }
        : { maps: take(shown?.maps ?? [], message), progress: message.progress };
  },
};

export const basinResultsOf = perFigure((figure) => {
  const { concealed, resource, sceneToCompute, view, watch } = figure;
  const { drawnMap, recorded, resolution, sceneToMap } = mapsOf(figure);
  const { gridWindow, surface } = surfaceOf(figure);

  const basinMaps = resource(BASINS, () => {
    if (drawnMap.value !== "basins") return null;
    const { start: _, ...scene } = sceneToMap.value;
    return {
      scene,
      ask: recorded.value ? {} : { window: view.value.window ?? surface.value.domain, resolution: resolution.value },
    };
  });
  const maps = computed(() => basinMaps.answer.value?.maps);

  const basinsOf = (index: number): Basins | null => !concealed.value && maps.value?.[index] || null;

  /** A recorded map's own window is where its view begins. */
  const mapWindow = computed(() =>
    view.value.window ?? (recorded.value && maps.value?.find(Boolean)?.about.window || surface.value.domain)
  );
  watch(() => void (drawnMap.value === "basins" && (gridWindow.value = mapWindow.value)));

  /** The start that the pointer is over, and each run's path from there. */
  const pointed = signal<Point | null>(null);
  const previews = resource(
    { ...PATHS, name: "start_preview", quiet: true },
    () =>
      drawnMap.value === "basins" && !concealed.value && pointed.value &&
      { scene: { ...sceneToCompute.value, start: pointed.value } },
  ).answer;
  return { basinMaps, basinsOf, mapWindow, pointed, previews };
});
