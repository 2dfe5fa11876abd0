/** A function's jobs in an exported page. Its paths are computed as a surface's are. */

import { pythonRecording } from "../../engine/offline/inPython.ts";
import type { Answers, LiveJob, Programs } from "../../engine/offline/live.ts";
import { type Plane, planeOf, trajectories } from "../../engine/offline/plane.ts";
import { programKey, runNumbers, sceneNumbers } from "../../engine/offline/surface.ts";
import { called } from "../../engine/offline/trajectory.ts";
import type {
  CurveAsk,
  CurveShape,
  LandscapeAsk,
  Scene,
  Shadow,
  Shadows,
  SideAsk,
  SideFrames,
  SideMessage,
  SliceMessage,
} from "../../generated.ts";
import { widened } from "../../geometry.ts";
import { isRecorded } from "../../runLabels.ts";

function curve(from: Programs, scene: Scene, { span }: CurveAsk): CurveShape[] {
  const [x, loss, heights] = from.program("curve")(sceneNumbers(from, scene), Float64Array.from(span!));
  return [{ type: "curve", x, loss, heights }];
}

const shadowOn = (from: Programs, plane: Plane, points: Float64Array) =>
  called<Omit<Shadow, "step">>(from, "shadow", { ...plane, points, frames: points.length / plane.origin.length });

function* slice(from: Programs, scene: Scene, ask: LandscapeAsk): Answers {
  const plane = yield* planeOf(from, scene);
  const whole = ask.shape ? widened(plane.window, ask.shape) : plane.window;
  const { x, y } = shadowOn(from, plane, Float64Array.from(scene.view.function.anchor ?? scene.start));
  const given = { ...plane, numbers: sceneNumbers(from, scene), window: ask.window ?? whole };
  const grid = called<SliceMessage["grid"]>(from, ask.fine ? "slice.fine" : "slice.coarse", given);
  const { axes, explained } = plane;
  const message: SliceMessage = { type: "slice", window: whole, axes, explained, home: [x[0], y[0]], grid };
  yield message;
}

function* shadows(from: Programs, scene: Scene): Answers {
  const [plane, all] = [yield* planeOf(from, scene), yield* trajectories(from, scene)];
  const runs = all.map(({ steps, points }) => ({ step: steps, ...shadowOn(from, plane, points) }));
  const message: Shadows = { type: "shadows", runs };
  yield message;
}

function* side(from: Programs, scene: Scene, { side }: SideAsk): Answers {
  const [numbers, size] = [sceneNumbers(from, scene), scene.start.length];
  const at = (points: Float64Array) =>
    called<SideFrames>(from, `side.${side}`, { numbers, points, frames: points.length / size });
  const message: SideMessage = { type: "side", runs: [] };
  for (const [index, { steps, points }] of (yield* trajectories(from, scene)).entries()) {
    if (side === "modes") {
      const [run, found] = [scene.runs[index], at(points)];
      const rates = isRecorded(run) || pythonRecording(from, run)
        ? found.strengths.map(() => NaN)
        : called<Float64Array>(from, `rates.${programKey(from, run)}`, { numbers: runNumbers(from, scene, index) });
      message.runs.push({ ...found, step: steps, rates });
      continue;
    }
    const rows = [...new Set(called<Float64Array>(from, `side.${side}.frames`, { count: steps.length }))];
    let values: Float64Array | undefined;
    for (const [place, row] of rows.entries()) {
      const frame = at(points.subarray(row * size, (row + 1) * size)).values;
      (values ??= new Float64Array(rows.length * frame.length)).set(frame, place * frame.length);
      if (side === "spectrum") yield "pause";
    }
    const [step, none] = [Float64Array.from(rows, (row) => steps[row]), new Float64Array()];
    message.runs.push({ step, values: values!, strengths: none, rates: none });
  }
  yield message;
}

export const jobs: Record<string, LiveJob> = { curve, shadows, side, slice };
