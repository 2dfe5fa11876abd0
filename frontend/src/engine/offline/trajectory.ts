/** The points that are kept of a run through many dimensions. Every view of a scene needs the same ones. */

import type { Ending, Scene } from "../../generated.ts";
import { keeper } from "./kept.ts";
import type { Programs } from "./live.ts";
import { layoutOf, programKey, runNumbers, seedOf } from "./surface.ts";

export interface Trajectory {
  steps: Float64Array;
  /** [step, parameter] */
  points: Float64Array;
  /** Null until its points are all in. */
  ending: Ending | null;
}

export const kept = keeper(64);

const ids = new WeakMap<object, number>();
let lastId = 0;
/** Stands for an object in a key. */
export const idOf = (value: object): number => ids.get(value) ?? (ids.set(value, ++lastId), lastId);

/** Calls a program that takes its arguments by name. */
export const called = <Result>(from: Programs, name: string, given: object): Result =>
  from.program<(given: object) => Result>(name)(given);

/** As far as it has been computed. */
export function trajectorySoFar(from: Programs, scene: Scene, index: number): Trajectory {
  const program = from.program(layoutOf(from).paths[programKey(from, scene.runs[index])].program);
  return kept([idOf(program), runNumbers(from, scene, index).join(), seedOf(from, scene, index)], () => {
    const steps = Float64Array.from(new Set(called<Float64Array>(from, "frames", { steps: scene.steps })));
    return { steps, points: new Float64Array(steps.length * scene.start.length), ending: null };
  });
}

/** Gives what takes in each chunk's points, from its `first` step on. The last point is always kept. */
export function pointKeeper(from: Programs, scene: Scene, index: number) {
  const [own, size] = [trajectorySoFar(from, scene, index), scene.start.length];
  let [count, last]: [number, Float64Array] = [0, new Float64Array()];
  return (points: Float64Array, first: number, ending: Ending | null): void => {
    if (own.ending) return;
    const end = ending ? ending.steps + 1 : first + points.length / size;
    const at = (step: number) => points.subarray((step - first) * size, (step - first + 1) * size);
    for (; own.steps[count] < end; count++) own.points.set(at(own.steps[count]), count * size);
    if (end > first) last = at(end - 1);
    if (!ending) return;
    if (own.steps[count - 1] !== ending.steps) own.steps[count++] = ending.steps;
    own.points.set(last, (count - 1) * size);
    Object.assign(own, { steps: own.steps.subarray(0, count), points: own.points.subarray(0, count * size), ending });
  };
}
