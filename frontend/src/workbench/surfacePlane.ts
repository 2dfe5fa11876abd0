/** A surface with its paths, and the marks that features add to it. */

import { computed } from "@preact/signals";
import type { Point } from "../geometry.ts";
import type { LossPlane } from "../plots/Landscape.tsx";
import { perFigure } from "../state/context.ts";
import { lastKnown } from "../state/derived.ts";
import { surfaceOf } from "../state/surface.ts";
import { rowAt, tracksOf } from "../state/tracks.ts";
import { addedIn, drawnIn, pathsAre } from "./feature.ts";

export const surfacePlaneOf = perFigure((figure) => {
  const { edit, editRun, runs } = figure;
  const { grid, gridIsStale, gridWindow, onSurface, start, surface, surfaceInfo } = surfaceOf(figure);
  const { shownTracks, tracksAreStale } = tracksOf(figure);
  const domain = lastKnown(() => onSurface.value ? surface.value.domain : null);
  const surfacePlane: LossPlane = {
    grid,
    gridWindow,
    domain: () => domain.value,
    axes: () => surfaceInfo.value.coordinates,
    stale: computed(() => tracksAreStale.value || gridIsStale.value),
    start,
    moveStart: (start) => edit(() => ({ start })),
    canMoveStart: () => true,
    ownStarts: () =>
      runs.value.flatMap((run, index) =>
        Array.isArray(run.start) && !run.hidden
          ? [{ run, at: run.start as Point, move: (start: Point) => editRun(index, { start }) }]
          : []
      ),
    trails: (step) =>
      pathsAre(figure, "hidden") ? [] : shownTracks.value.flatMap(({ run, track }) => {
        const { x, y, average_x, average_y } = track.series;
        const trail = { run, x, y, faint: pathsAre(figure, "faint"), row: rowAt(track, step), ending: track.ending };
        return average_x
          ? [{ ...trail, faint: true }, { ...trail, x: average_x, y: average_y, average: true }]
          : [trail];
      }),
    ...addedIn(figure),
    showsAngles: () => drawnIn(figure).some((drawn) => drawn.showsAngles?.()),
  };
  return { surfacePlane };
});
