/** The loss over a plane through weight space, with each run's shadow on it. */

import { computed, signal } from "@preact/signals";
import { formatShare } from "../../format.ts";
import type { Grid, Landscape, Projection } from "../../generated.ts";
import type { Point } from "../../geometry.ts";
import { createLandscape, UNIT_WINDOW } from "../../plots/Landscape.tsx";
import { isBackAt } from "../../plots/StartHandle.tsx";
import { perFigure } from "../../state/context.ts";
import { type Job, type Resource, unmovedTest } from "../../state/requests.ts";
import { rowAmong, tracksOf } from "../../state/tracks.ts";
import { networkPartsOf } from "./parts.ts";
import { networkOf } from "./scene.ts";

interface Picture {
  landscape: Landscape;
  projections: Projection[];
  grid: Grid;
}

const sameGrid = (a: Grid, b: Grid): boolean =>
  a.size === b.size && String(a.window) === String(b.window) &&
  a.loss.every((loss, node) => Object.is(loss, b.loss[node]));

export const axisNames = (kind: Landscape["kind"], explained: Point) =>
  explained.map((share, axis) =>
    `${kind === "pca" ? "PC" : "Direction"} ${axis + 1}: ${formatShare(share, share < 0.1 ? 1 : 0)} of variance`
  ) as [string, string];

export const weightPlaneOf = perFigure((figure) => {
  const { edit, inGesture, resource, runs, view } = figure;
  const { showsLandscape } = networkPartsOf(figure);
  const { network, networkView, question, selected } = networkOf(figure);
  const { tracks } = tracksOf(figure);

  const LANDSCAPE: Job<Landscape | Projection | Grid, Picture> = {
    name: "landscape",
    reader() {
      let next: Omit<Picture, "grid">;
      return (message, shown) => {
        if (message.type === "landscape") return void (next = { landscape: message, projections: [] });
        if (message.type === "grid") {
          return { ...next, grid: shown && sameGrid(shown.grid, message) ? shown.grid : message };
        }
        // Paths wait for their own grid, unless it is being held still.
        const isWhole = next.projections.push(message) === next.landscape.runs.length;
        if (isWhole && shown && next.landscape.held && isHeld.peek()) return { ...next, grid: shown.grid };
      };
    },
  };

  const shape = signal<number | null>(null);
  const isUnmoved = unmovedTest(inGesture);
  const picture: Resource<Picture> = resource(LANDSCAPE, () => {
    const asked = showsLandscape.value && question({ plane: networkView.value.plane, selected: selected.value });
    if (!asked) return null;
    const [{ window }, { plane }] = [view.value, network.value];
    return {
      ...asked,
      ask: { window, shape: shape.value, fine: isUnmoved([window, !plane && asked]) || (!!plane && !window) },
    };
  });
  const landscape = computed(() => picture.answer.value?.landscape ?? null);
  const grid = computed(() => picture.answer.value?.grid ?? null);

  const shownProjections = computed(() =>
    (picture.answer.value?.projections ?? []).flatMap((projection) => {
      const run = runs.value[projection.run];
      return run.hidden ? [] : [{ run, projection }];
    })
  );

  /** The landscape on which a drag began. It is held from then on, before the server has said so. */
  const draggedOn = signal<Landscape | null>(null);
  const isHeld = computed(() =>
    !!network.value.plane && !!landscape.value && (landscape.value.held || landscape.value === draggedOn.value)
  );

  /** The plane only passes near the seed's own weights, so a start that comes back to them lets the plane go. */
  function moveStart(start: Point): void {
    const { hold, home, window } = draggedOn.value = landscape.peek()!;
    const isHome = isBackAt(home, start, view.peek().window ?? window);
    edit(({ network }) => ({ network: { ...network!, plane: isHome ? null : { ...hold, start } } }));
  }

  const weightPlane = createLandscape(figure, {
    grid,
    shape,
    stale: picture.stale,
    domain: () => landscape.value?.window ?? UNIT_WINDOW,
    axes: () => landscape.value?.runs.length ? axisNames(landscape.value.kind, landscape.value.explained) : ["", ""],
    start: () => (isHeld.value ? network.value.plane!.start : landscape.value?.home) ?? [NaN, NaN],
    moveStart,
    canMoveStart: () => !!landscape.value?.runs.length,
    trails: (step) =>
      shownProjections.value.map(({ run, projection: { x, y, step: recorded, run: index } }) => {
        const ending = tracks.value[index]?.ending ?? null;
        return { run, x, y, row: rowAmong(recorded, step), ending };
      }),
  });
  return { isHeld, landscape, shownProjections, weightPlane };
});
