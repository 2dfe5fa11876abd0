/** What every view of a surface shares. */

import { computed, type ReadonlySignal, signal } from "@preact/signals";
import type { Grid } from "../generated.ts";
import type { Point, Window } from "../geometry.ts";
import { perFigure } from "./context.ts";
import { simpleJob, unmovedTest } from "./requests.ts";
import { tracksOf } from "./tracks.ts";

/** Keeps its last value when another kind of scene opens, for the views that are about to close. */
export function lastKnown<Value>(read: () => Value | null | undefined): ReadonlySignal<Value> {
  let last: Value;
  return computed(() => last = read() ?? last);
}

export const surfaceOf = perFigure((figure) => {
  const { concealed, described, inGesture, offers, playing, position, resource, runs, scene, steps, view } = figure;
  const { tracks } = tracksOf(figure);

  const surface = lastKnown(() => scene.value.surface);
  const surfaceInfo = lastKnown(() => described.value.surface);
  const onSurface = computed(() => scene.value.surface !== null);
  /** Changes with the function, and not with its sliders. */
  const surfaceKey = computed(() => JSON.stringify([surface.value?.name, surface.value?.formula]));
  /** Lesser work waits for this, so that a new formula's first path is compiled first. */
  const pathsArrived = computed(() => tracks.value.length > 0 || runs.value.length === 0);

  /** The surface alone, as jobs that need no runs take it. Any start will do, and saves choosing one. */
  const bareSurface = () => scene.value.surface && { surface: scene.value.surface, start: [0, 0], runs: [] };

  /** The window that the plot wants filled. */
  const gridWindow = signal<Window | null>(null);
  const isUnmoved = unmovedTest(inGesture);
  const grid = resource(simpleJob<Grid>("grid", true), () => {
    const [scene, window] = [bareSurface(), gridWindow.value];
    // Any surface stands in for the next, or the plot would blink at each edit of a formula.
    return scene && window && { scene, ask: { window, fine: isUnmoved([scene, window]) }, subject: "" };
  }).answer;

  /** The run whose step is looked into. */
  const inspected = computed(() => {
    const index = view.value.inspect;
    return index !== null && onSurface.value && runs.value[index] && offers("step") ? index : null;
  });
  const inspectedTrack = computed(() => inspected.value === null ? undefined : tracks.value[inspected.value]);

  /** The steps that it took before the one on show. Past the end of its path, that is its last. */
  const done = computed(() => {
    const track = inspectedTrack.value;
    if (!track || playing.value || concealed.value) return null;
    return Math.min(Math.round(position.value), track.rows - 1, steps.value - 1);
  });

  const inspectedPoint = computed((): Point | null => {
    const series = inspectedTrack.value?.series;
    return series && done.value !== null ? [series.x[done.value], series.y[done.value]] : null;
  });
  return {
    bareSurface,
    done,
    grid,
    gridWindow,
    inspected,
    inspectedPoint,
    inspectedTrack,
    onSurface,
    pathsArrived,
    surface,
    surfaceInfo,
    surfaceKey,
  };
});
