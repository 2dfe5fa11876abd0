/** Planes through weight space, and the start that is dragged in one. */

import type { Work } from "../../../engine/offline/live.ts";
import type { HeldPlane, Run } from "../../../generated.ts";
import type { Point, Window } from "../../../geometry.ts";
import { kept } from "./kept.ts";
import { joined, Network } from "./network.ts";
import { type Training, trainingOf } from "./training.ts";

export interface Plane {
  key: unknown[];
  model: number;
  plane: { window: Window };
  /** Where the seed's own weights lie. */
  start: Point;
}

/** A run that blew up would squeeze the others into a dot. */
export const sound = (trainings: Training[]): Training[] =>
  trainings.filter((one) => one.ending!.status !== "diverged");

/** The checkpoints of some runs, as a program takes them. */
export const pathsOf = (trainings: Training[]) => ({
  paths: joined(trainings.map((one) => one.path)),
  frames: trainings.reduce((sum, one) => sum + one.rows, 0),
});

/** The plane of runs that share a model, each from the seed's own weights. A random one is centred on the first. */
export function* planeOf(network: Network, kind: string, runs: Run[]): Work<Plane> {
  const model = runs.length ? network.modelOf(runs[0]) : 0;
  const start = network.seeded(model);
  const trainings = runs.map((run) => trainingOf(network, run, start));
  for (const training of trainings) yield* training.complete();
  const key = ["plane", kind, start.key, trainings.map((one) => one.key)];
  return kept(key, () => {
    const used = sound(trainings);
    const paths = used.length ? pathsOf(used) : { paths: start.weights, frames: 1 };
    const given = { ...paths, centre: used[0]?.weights() ?? start.weights, start: start.weights };
    return {
      key,
      model,
      ...network.call<Pick<Plane, "plane" | "start">>(`plane.${kind}.${model}`, {
        ...given,
        seed: network.scene.seed,
      }),
    };
  });
}

export function* heldPlane(network: Network): Work<Plane | null> {
  if (!network.spec.plane) return null;
  const { kind, start: _, ...madeWith }: HeldPlane = network.spec.plane;
  const alike = madeWith.runs.filter((run) => network.modelOf(run) === network.modelOf(madeWith.runs[0]));
  return yield* planeOf(new Network(network.from, { ...network.scene, ...madeWith }), kind, alike);
}

/** A dragged start moves the runs that have the held plane's model. */
export function* started(network: Network, run: Run): Work<Training> {
  const [held, model] = [yield* heldPlane(network), network.modelOf(run)];
  if (held?.model !== model) return trainingOf(network, run, network.seeded(model));
  const point = network.spec.plane!.start;
  const weights = network.call<Float64Array>(`moved.${model}`, { plane: held.plane, point: Float64Array.from(point) });
  return trainingOf(network, run, { key: [held.key, point], weights, isDragged: true });
}

export function* trained(network: Network, run: Run): Work<Training> {
  return yield* (yield* started(network, run)).complete();
}
