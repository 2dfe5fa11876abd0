/** Which map is on show, and how its job is doing. */

import { computed } from "@preact/signals";
import type { MapsView } from "../../generated.ts";
import { perFigure } from "../../state/context.ts";
import { surfaceOf } from "../../state/surface.ts";

export const mapsOf = perFigure((figure) => {
  const { editView, liveRuns, offers, runs, scene, sceneToCompute, setView, view } = figure;
  const { onCurve, onSurface } = surfaceOf(figure);
  const chosen = computed(() => view.value.maps);
  const hasPlot = computed(() => scene.value.surface !== null);
  /** The job of each map that the problem has. */
  const jobs = computed((): Record<string, string> => ({
    hypermap: "hypermap",
    ...onSurface.value && { basins: "basins" },
    ...hasPlot.value && { cloud: "cloud" },
    ...onCurve.value && { basins: "strips", orbits: "orbits" },
  }));
  const onlyRecorded = computed(() => runs.value.length > 0 && !liveRuns.value.size);
  const available = (show: string): boolean =>
    show === "none" || (show in jobs.value && offers(jobs.value[show]) && !onlyRecorded.value);
  const showing = computed(() => available(chosen.value.show) ? chosen.value.show : "none");
  const resolution = computed(() => chosen.value.resolution);

  const editMaps = (change: Partial<MapsView>): void => editView({ maps: { ...chosen.peek(), ...change } });
  /** A map takes the room of the step view, and basins are drawn in 2D alone. */
  const setMaps = (change: Partial<MapsView>): void =>
    setView({
      maps: { ...chosen.peek(), ...change },
      ...change.show && change.show !== "none" && { inspect: null },
      ...change.show === "basins" && { mode: "2d" },
    });

  /** An exported page has its map as it was computed, and can compute no other. */
  const recorded = computed(() => !offers("tune"));

  /** The scene as jobs take it, saying which runs are hidden: those are not mapped. */
  const sceneToMap = computed(() => ({
    ...sceneToCompute.value,
    runs: sceneToCompute.value.runs.map((run, index) => ({ ...run, hidden: runs.value[index].hidden })),
  }));

  const shownRuns = computed(() => [...liveRuns.value].flatMap(([index, run]) => run.hidden ? [] : [{ run, index }]));

  /** The map that is drawn. Basins need a surface in 2D, and a run that is not hidden. */
  const drawnMap = computed(() => {
    const canDraw = showing.value === "basins"
      ? onSurface.value && view.value.mode === "2d" && shownRuns.value.length
      : runs.value.length;
    return canDraw ? showing.value : "none";
  });
  return { available, chosen, drawnMap, editMaps, recorded, resolution, sceneToMap, setMaps, showing, shownRuns };
});
