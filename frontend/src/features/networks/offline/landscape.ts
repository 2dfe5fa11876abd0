/** The loss over a plane of weights, and along the line between two solutions. */

import type { Answers, Programs, Work } from "../../../engine/offline/live.ts";
import type {
  Grid,
  Landscape,
  LandscapeAsk,
  LandscapeLayout,
  Line,
  LineLayout,
  Projection,
  Scene,
} from "../../../generated.ts";
import { widened, type Window } from "../../../geometry.ts";
import { kept } from "./kept.ts";
import { Network } from "./network.ts";
import { heldPlane, pathsOf, type Plane, planeOf, sound, trained } from "./plane.ts";
import { overFrames, type Training } from "./training.ts";

/** A fine grid that takes longer than this has a coarse one sent ahead. */
const PATIENCE_MS = 150;

/** The plane in view, the runs that lie in it, and the record that rebuilds it. */
function* inView(network: Network): Work<[Plane, number[], Landscape["hold"]]> {
  const { runs, steps, batch_size, noise, view: { network: { plane: kind, selected } } } = network.scene;
  const [held, chosen] = [yield* heldPlane(network), runs[selected ?? -1]];
  const model = chosen ? network.modelOf(chosen) : held?.model ?? 0;
  const shown = [...runs.keys()].filter((index) => network.modelOf(runs[index]) === model);
  if (held?.model === model) return [held, shown, network.spec.plane!];
  // Only a random plane depends on which run comes first.
  const order = kind === "random" && chosen ? new Set([selected!, ...shown]) : shown;
  const makers = [...order].map((index) => runs[index]);
  const plane = yield* planeOf(network, kind, makers);
  return [plane, shown, { kind, runs: makers, steps, batch_size: batch_size!, noise, start: plane.start }];
}

/** Null if it is not done by the deadline. Whoever asks next goes on from there. */
function* gridOf(
  network: Network,
  { key, model, plane }: Plane,
  window: Window,
  detail: string,
  until = Infinity,
): Work<Grid | null> {
  const grid = kept(["grid", key, window, detail], () => {
    const { size, points } = network.call<{ size: number; points: Float64Array }>(`mesh.${detail}`, { window });
    return { size, points, loss: new Float64Array(size * size), done: 0, height: null as Float64Array | null };
  });
  const [{ size, points, loss }, { data }] = [grid, network];
  while (grid.done < loss.length) {
    if (performance.now() > until) return null;
    const node = grid.done++;
    loss[node] = network.call(`loss.${model}`, { plane, data, point: points.subarray(2 * node, 2 * node + 2) });
    yield "pause";
  }
  grid.height ??= network.call<Float64Array>(`heights.${detail}`, { loss });
  return { type: "grid", window, size, loss, height: grid.height };
}

export function* landscape(from: Programs, scene: Scene, ask: LandscapeAsk): Answers {
  const network = new Network(from, scene);
  const [shown, runs, hold] = yield* inView(network);
  const [{ plane, model }, { data }, trainings] = [shown, network, [] as Training[]];
  for (const index of runs) trainings.push(yield* trained(network, scene.runs[index]));
  const used = sound(trainings);
  const whole = ask.shape ? widened(plane.window, ask.shape) : plane.window;
  const first: Landscape = {
    type: "landscape",
    kind: hold.kind,
    window: whole,
    explained: used.length ? network.call(`explained.${model}`, { plane, ...pathsOf(used) }) : [0, 0],
    runs,
    note: from.layout<LandscapeLayout>("landscape").notes[model],
    hold,
    held: hold === network.spec.plane,
    home: shown.start,
  };
  yield first;
  for (const [place, training] of trainings.entries()) {
    const projected = (row: number) =>
      network.call<Projection>(`projection.${training.kind.view}`, { plane, data, run: training.frame(row) });
    const path = yield* overFrames(Array(training.rows).keys(), projected);
    const projection: Projection = { ...path, type: "projection", run: runs[place] };
    yield projection;
  }
  const window = ask.window ?? whole;
  const soon = ask.fine ? yield* gridOf(network, shown, window, "fine", performance.now() + PATIENCE_MS) : null;
  yield soon ?? (yield* gridOf(network, shown, window, "coarse"))!;
  if (ask.fine && !soon) yield (yield* gridOf(network, shown, window, "fine"))!;
}

export function* line(from: Programs, scene: Scene): Answers {
  const [network, { positions, mismatch }] = [new Network(from, scene), from.layout<LineLayout>("line")];
  const pair = scene.view.network.between;
  const [one, other] = pair.map((index) => scene.runs[index]);
  const isJoined = one && other && network.modelOf(one) === network.modelOf(other);
  const position = Float64Array.from(isJoined ? positions : []);
  const message: Line = { type: "line", runs: pair, note: isJoined ? "" : mismatch, position, loss: position.slice() };
  if (isJoined) {
    const ends = { begin: (yield* trained(network, one)).weights(), end: (yield* trained(network, other)).weights() };
    for (const [place, share] of positions.entries()) {
      message.loss[place] = network.call(`line.${network.modelOf(one)}`, { ...ends, data: network.data, share });
      yield "pause";
    }
  }
  yield message;
}
