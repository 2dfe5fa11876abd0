/** The loss over a plane through many dimensions, with each run's shadow on it. */

import { computed, signal } from "@preact/signals";
import { formatShare } from "../../format.ts";
import type { Grid, Scene, Shadows, SliceMessage } from "../../generated.ts";
import type { Point } from "../../geometry.ts";
import { createLandscape, UNIT_WINDOW } from "../../plots/Landscape.tsx";
import { isBackAt } from "../../plots/StartHandle.tsx";
import { perFigure } from "../../state/context.ts";
import type { Edit } from "../../state/history.ts";
import { simpleJob, unmovedTest } from "../../state/requests.ts";
import { surfaceOf } from "../../state/surface.ts";
import { rowAmong, tracksOf } from "../../state/tracks.ts";
import { addedIn } from "../../workbench/feature.ts";
import { functionOf } from "./state.ts";

export const sliceOf = perFigure((figure) => {
  const { apply, edit, inGesture, resource, scene, sceneToCompute, view } = figure;
  const { choices, functionInfo, showsPlane, size, trailLook } = functionOf(figure);
  const { planeView } = surfaceOf(figure);
  const { tracks } = tracksOf(figure);
  /** The start whose runs give the plane. It stays behind when the start is dragged, so the plane holds still. */
  const anchor = computed(() => choices.value.anchor ?? scene.value.start);
  const planeChoices = computed(() => ({ plane: choices.value.plane, coordinates: choices.value.coordinates }));

  const shape = signal<number | null>(null);
  const isUnmoved = unmovedTest(inGesture);
  const slice = resource(simpleJob<SliceMessage>("slice"), () => {
    if (!showsPlane.value) return null;
    const scene = { ...sceneToCompute.value, start: anchor.value, view: { function: planeChoices.value } };
    const { window } = view.value;
    return { scene, ask: { window, shape: shape.value, fine: isUnmoved([window, scene]) } };
  });
  const shadows = resource(
    simpleJob<Shadows>("shadows", true),
    () => showsPlane.value && { scene: { ...sceneToCompute.value, view: planeView.value } },
  );
  const plane = slice.answer;

  function start(): Point {
    if (!plane.value) return [NaN, NaN];
    const [{ axes, home }, from] = [plane.value, anchor.value];
    const along = (axis: number) =>
      scene.value.start.reduce((sum, at, place) => sum + (at - from[place]) * axes[axis * from.length + place], 0);
    return [home[0] + along(0), home[1] + along(1)];
  }

  const backHome: Edit = ({ view }) => (
    { start: anchor.peek(), view: { ...view, function: { ...view.function, anchor: null } } }
  );

  /** The start keeps its distance from the plane. One that comes back lets the plane go. */
  function moveStart(to: Point): void {
    const [{ axes, home, window }, from] = [plane.peek()!, anchor.peek()];
    if (isBackAt(home, to, view.peek().window ?? window)) return edit(backHome);
    const start = from.map((at, place) =>
      +(at + (to[0] - home[0]) * axes[place] + (to[1] - home[1]) * axes[from.length + place]).toPrecision(7)
    );
    edit(({ view }) => ({
      start: start as Scene["start"],
      view: { ...view, function: { ...view.function, anchor: from } },
    }));
  }
  const releaseStart = () => apply(backHome);

  function axisName(axis: number): string {
    const { plane: kind, coordinates } = choices.value;
    const place = coordinates[axis];
    if (kind === "coordinates") return functionInfo.value?.names[place] ?? `Coordinate ${place + 1}`;
    const [name, share] = [`${kind === "pca" ? "PC" : "Direction"} ${axis + 1}`, plane.value?.explained[axis]];
    return share ? `${name}: ${formatShare(share, share < 0.1 ? 1 : 0)} of variance` : name;
  }

  const slicePlot = createLandscape(figure, {
    grid: computed((): Grid | null => plane.value && { type: "grid", ...plane.value.grid }),
    shape,
    stale: slice.stale,
    domain: () => plane.value?.window ?? UNIT_WINDOW,
    axes: () => [axisName(0), axisName(1)],
    start,
    moveStart,
    canMoveStart: () => !!plane.value,
    trails: (step) =>
      (shadows.answer.value?.runs ?? []).flatMap(({ x, y, step: recorded }, index) => {
        const [look, ending] = [trailLook(index), tracks.value[index]?.ending ?? null];
        return look ? [{ ...look, x, y, row: rowAmong(recorded, step), ending }] : [];
      }),
    ...addedIn(figure),
  });
  const sliceNote = computed(() =>
    size.value > 2 &&
    `One plane through ${size.value.toLocaleString("en")} dimensions. Paths are shadows; the chart has their true loss.`
  );
  return { releaseStart, sliceNote, slicePlot };
});
