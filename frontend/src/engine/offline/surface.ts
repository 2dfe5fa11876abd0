/** How a surface scene is handed to its translated programs. `talweg/problems/surface/offline.py` lays them out. */

import type { Arrays, ProbeLayout, Run, Scene, SurfaceLayout } from "../../generated.ts";
import { valueAtPath } from "../../json.ts";
import { asRun } from "../../overrides.ts";
import { draws } from "./draws.ts";
import type { Programs } from "./live.ts";

export const layoutOf = (from: Programs): SurfaceLayout => from.layout("paths");

/** The name that a run's programs go by. */
export const programKey = (from: Programs, run: Run): string =>
  [run.optimizer, ...layoutOf(from).fixed[run.optimizer]?.map((name) => run[name]) ?? []].join();

/** `scene_numbers`, then the loss's data, then any more. */
export function withData(from: Programs, numbers: ArrayLike<number>, more: number[] = []): Float64Array {
  const { data_size, data_places, data_values } = layoutOf(from);
  const whole = new Float64Array(numbers.length + data_size + more.length);
  whole.set(numbers);
  data_places.forEach((place, at) => whole[numbers.length + place] = data_values[at]);
  whole.set(more, numbers.length + data_size);
  return whole;
}

/** A job that needs no runs is asked with the surface alone, and reads no more. */
export const sceneNumbers = (from: Programs, scene: Scene, more?: number[]): Float64Array =>
  withData(from, layoutOf(from).numbers.map((path) => Number(valueAtPath(scene, path) ?? 0)), more);

const optionsOf = (from: Programs, run: Run) => layoutOf(from).paths[programKey(from, run)].options;

const sceneOf = (from: Programs, scene: Scene, index: number): Scene =>
  asRun(scene, scene.runs[index], optionsOf(from, scene.runs[index]));

/** `scene_numbers`, then every option of one run. */
export function runNumbers(from: Programs, scene: Scene, index: number): Float64Array {
  const run = scene.runs[index];
  const options = optionsOf(from, run).map(({ name, choices }) =>
    choices.length ? choices.indexOf(run[name] as string) : Number(run[name])
  );
  return sceneNumbers(from, sceneOf(from, scene, index), options);
}

/** Null if the run has nothing random. */
export function seedOf(from: Programs, scene: Scene, index: number): number | null {
  const [{ paths, table_rows }, { batch_size, noise, seed }] = [layoutOf(from), sceneOf(from, scene, index)];
  return noise || (batch_size ?? 0) < table_rows || paths[programKey(from, scene.runs[index])].random ? seed : null;
}

export function chunkDraws(from: Programs, scene: Scene, index: number, chunk: number): Float64Array {
  const [{ chunk: steps, normals, table_rows }, seed] = [layoutOf(from), seedOf(from, scene, index)];
  return draws(seed, seed === null ? 0 : chunk, steps, table_rows, normals);
}

export function probed(from: Programs, layout: ProbeLayout, numbers: Float64Array, asked: ArrayLike<number>): Arrays {
  const padded = new Float64Array(layout.size);
  padded.set(asked);
  const results = from.program(layout.program)(numbers, padded);
  return { type: "arrays", arrays: Object.fromEntries(layout.names.map((name, place) => [name, results[place]])) };
}
