/** A step in an exported page. */

import type { Answers, LiveJob, Programs } from "../../engine/offline/live.ts";
import { planeOf } from "../../engine/offline/plane.ts";
import { chunkDraws, layoutOf, probed, programKey, runNumbers } from "../../engine/offline/surface.ts";
import type { Scene, Step, StepAsk, StepLayout } from "../../generated.ts";

/** The path's own program is run up to the step, where a NaN draw stops it. */
function* step(from: Programs, scene: Scene, { run, done }: StepAsk): Answers {
  const { paths, chunk: length } = layoutOf(from);
  const optimizer = programKey(from, scene.runs[run]);
  const { probe, parts } = from.layout<Record<string, StepLayout>>("step")[optimizer];
  const numbers = runNumbers(from, scene, run);
  const walk = (carry: Float64Array, draws: Float64Array) =>
    from.program(paths[optimizer].program)(numbers, carry, draws)[1];
  const [chunks, row] = [Math.floor(done / length), done % length];
  let carry: Float64Array = new Float64Array(paths[optimizer].carry_size);
  for (let chunk = 0; chunk < chunks; chunk++) carry = walk(carry, chunkDraws(from, scene, run, chunk));
  const draws = chunkDraws(from, scene, run, chunks);
  const width = draws.length / length;
  const asked = [...walk(carry, draws.with(row * width, NaN)), ...draws.subarray(row * width, (row + 1) * width)];
  // In many dimensions it is also given the plane to lay the step in.
  const plane = probe.size > asked.length ? yield* planeOf(from, scene) : null;
  const { arrays } = probed(from, probe, numbers, plane ? [...asked, ...plane.origin, ...plane.axes] : asked);
  const message: Step = { type: "step", parts, arrays };
  yield message;
}

export const jobs: Record<string, LiveJob> = { step };
