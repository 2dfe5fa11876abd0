/** What every view of a surface shares. */

import { computed, signal } from "@preact/signals";
import type { FunctionInfo, Grid, SurfaceSpec } from "../generated.ts";
import type { Point, Window } from "../geometry.ts";
import { perFigure } from "./context.ts";
import { lastKnown } from "./derived.ts";
import { simpleJob, unmovedTest } from "./requests.ts";
import { tracksOf } from "./tracks.ts";

export const surfaceOf = perFigure((figure) => {
  const { concealed, described, inGesture, liveRuns, offers, playing, position, resource, runs, scene, steps, view } =
    figure;
  const { tracks } = tracksOf(figure);

  /** Its `domain` is a whole window only in two dimensions. A curve's has one span, and many dimensions have none. */
  const surface = lastKnown(() => scene.value.surface as Omit<SurfaceSpec, "domain"> & { domain: Window } | null);
  const surfaceInfo = lastKnown(() => described.value.surface);
  /** Of a function of one number or of many, which shares a surface's key and page. */
  const functionInfo = computed((): FunctionInfo | null => {
    const info = described.value.surface;
    return info && "sides" in info ? info : null;
  });
  const onCurve = computed(() => !!functionInfo.value && scene.value.start.length === 1);
  /** In two dimensions. */
  const onSurface = computed(() => scene.value.surface !== null && !functionInfo.value);
  const start = () => scene.value.start as Point;
  /** Changes with the function, and not with its sliders. */
  const surfaceKey = computed(() => JSON.stringify([surface.value?.name, surface.value?.formula]));
  /** Lesser work waits for this, so that a new formula's first path is compiled first. */
  const pathsArrived = computed(() => tracks.value.length > 0 || runs.value.length === 0);

  /** The surface alone, as jobs that need no runs take it. Any start will do, and saves choosing one. */
  const bareSurface = () => onSurface.value ? { surface: scene.value.surface, start: [0, 0], runs: [] } : null;

  /** As much of the view as decides the plane that many dimensions are drawn in. */
  const planeView = computed(() => {
    const { anchor, coordinates, plane } = view.value.function;
    return { function: { anchor, coordinates, plane } };
  });

  /** The window that the plot wants filled. */
  const gridWindow = signal<Window | null>(null);
  const isUnmoved = unmovedTest(inGesture);
  const { answer: grid, stale: gridIsStale } = resource(simpleJob<Grid>("grid", true), () => {
    const [scene, window] = [bareSurface(), gridWindow.value];
    // Any surface stands in for the next, or the plot would blink at each edit of a formula.
    return scene && window && { scene, ask: { window, fine: isUnmoved([scene, window]) }, subject: "" };
  });

  /** The runs that can be looked into. */
  const steppable = computed(() =>
    new Map([...liveRuns.value].filter(([index]) => !described.value.runs[index].is_recording))
  );
  /** The run whose step is looked into. */
  const inspected = computed(() => {
    const index = view.value.inspect;
    return index !== null && scene.value.surface && steppable.value.has(index) && offers("step") ? index : null;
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
    return series && onSurface.value && done.value !== null ? [series.x[done.value], series.y[done.value]] : null;
  });
  return {
    bareSurface,
    done,
    functionInfo,
    grid,
    gridIsStale,
    gridWindow,
    steppable,
    inspected,
    inspectedPoint,
    inspectedTrack,
    onCurve,
    onSurface,
    pathsArrived,
    planeView,
    start,
    surface,
    surfaceInfo,
    surfaceKey,
  };
});
