/** Each run's results, as they stream in. */

import { computed, signal } from "@preact/signals";
import type { Ending, PathPart } from "../generated.ts";
import { perFigure } from "./context.ts";
import type { Job } from "./requests.ts";

export type Floats = Float64Array | Float32Array;

export interface Track {
  /** A `step` series says which steps the rows are; without one there is a row for every step. */
  series: Record<string, Floats>;
  rows: number;
  ending: Ending | null;
  /** The question that it answers. */
  key?: string;
}

function joined(head: Floats, tail: Floats): Floats {
  const whole = new Float64Array(head.length + tail.length);
  whole.set(head);
  whole.set(tail, head.length);
  return whole;
}

export const PATHS: Job<PathPart, (Track | undefined)[]> = {
  name: "paths",
  reader: (_, key) => (part, shown) => {
    const all = [...shown ?? []];
    const earlier = part.offset > 0 ? all[part.run]?.series : undefined;
    const series = earlier
      ? Object.fromEntries(Object.entries(part.series).map(([name, rows]) => [name, joined(earlier[name], rows)]))
      : part.series;
    all[part.run] = { series, rows: Object.values(series)[0].length, ending: part.ending, key };
    return all;
  },
};

/** How long a gesture lets training finish one scene before it moves on to the next. */
const PATIENCE_MS = 500;

export const tracksOf = perFigure((figure) => {
  const { busy, goal, inGesture, resource, runs, scene, sceneToCompute, view, watch } = figure;

  /** During a gesture, the scene that a network's views are working on. Following every move, none would finish. */
  const held = signal<object | null>(null);
  const isPatient = signal(false);
  let patience: ReturnType<typeof setTimeout>;
  watch(() => {
    const latest = inGesture.value && scene.value.network ? sceneToCompute.value : null;
    if (latest === held.peek() || (latest && held.peek() && isPatient.value && busy.value)) return;
    held.value = latest;
    isPatient.value = true;
    clearTimeout(patience);
    patience = setTimeout(() => isPatient.value = false, PATIENCE_MS);
  });

  /** The scene as a job takes it, with as much of the view as the job depends on. */
  const sceneWith = (view: object) => ({ ...inGesture.value && held.value || sceneToCompute.value, view });

  const paths = resource(
    PATHS,
    () => ({
      scene: {
        ...sceneWith(scene.value.surface ? { chart: view.value.chart } : { network: {} }),
        // Its target decides which series come. Its locks need no checking on every drag.
        goal: goal.value ? { ...goal.value, free: [], locked: [] } : undefined,
      },
    }),
  );
  const tracks = computed(() => paths.answer.value ?? []);

  /** The runs that are not hidden and have results. */
  const shownTracks = computed(() =>
    runs.value.flatMap((run, index) => {
      const track = tracks.value[index];
      return track && !run.hidden ? [{ run, index, track }] : [];
    })
  );

  /** Runs answer one by one, so each is stale until its own answer begins. */
  const isStale = (track?: Track) => !!track && track.key !== paths.key.value && !inGesture.value;
  const tracksAreStale = computed(() => tracks.value.some(isStale));
  return { isStale, paths, sceneWith, shownTracks, tracks, tracksAreStale };
});

/** The row that a track has reached at a step. It has a fraction between rows. */
export const rowAt = ({ series, rows }: Track, step: number): number =>
  series.step ? rowAmong(series.step, step) : Math.min(step, rows - 1);

/** The same, for rows that were recorded at the given steps. */
export function rowAmong(recorded: Floats, step: number): number {
  const next = recorded.findIndex((one) => one > step);
  if (next < 1) return next ? recorded.length - 1 : 0;
  return next - 1 + (step - recorded[next - 1]) / (recorded[next] - recorded[next - 1]);
}

export function valueAt(values: ArrayLike<number>, row: number): number {
  const whole = Math.floor(row);
  return row > whole ? values[whole] + (row - whole) * (values[whole + 1] - values[whole]) : values[whole];
}
