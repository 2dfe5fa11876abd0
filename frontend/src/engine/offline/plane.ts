/** The plane in which an exported page draws a function of many numbers. */

import type { Scene, SliceLayout } from "../../generated.ts";
import type { Point, Window } from "../../geometry.ts";
import { isRecorded } from "../../runLabels.ts";
import { pythonRecording } from "./inPython.ts";
import type { Programs, Work } from "./live.ts";
import { pathParts } from "./paths.ts";
import { replayed } from "./recorded.ts";
import { called, idOf, kept, type Trajectory, trajectorySoFar } from "./trajectory.ts";

export interface Plane {
  origin: Float64Array;
  axes: Float64Array;
  window: Window;
  explained: Point;
}

const recorded = (from: Programs, scene: Scene, index: number): Trajectory =>
  kept([scene.runs[index], scene.steps], () => {
    const { series, ending } = replayed(from, scene, index);
    const steps = Float64Array.from(series.step ?? series.loss.keys());
    return {
      steps,
      points: Float64Array.from((scene.runs[index].path as number[][]).slice(0, steps.length).flat()),
      ending,
    };
  });

function fromPython(from: Programs, scene: Scene, index: number): Trajectory | undefined {
  const recording = pythonRecording(from, scene.runs[index]);
  return recording && kept([idOf(recording), scene.steps], () => {
    const steps = Float64Array.from(recording.arrays.steps).filter((step) => step <= scene.steps);
    const points = Float64Array.from(recording.arrays.points.subarray(0, steps.length * scene.start.length));
    return { steps, points, ending: recording.ending };
  });
}

export function* trajectories(from: Programs, scene: Scene): Work<Trajectory[]> {
  const found = [];
  for (const index of scene.runs.keys()) {
    const own = (isRecorded(scene.runs[index]) ? recorded : fromPython)(from, scene, index) ??
      trajectorySoFar(from, scene, index);
    for (const part of own.ending ? [] : pathParts(from, scene, index)) if (!part.ending) yield "pause";
    found.push(own);
  }
  return found;
}

/** That of the runs from where the start was before it was dragged. */
export function* planeOf(from: Programs, scene: Scene): Work<Plane> {
  const { anchor, coordinates, plane } = scene.view.function;
  const [start, name] = [anchor ?? scene.start, `plane.${plane === "none" ? "pca" : plane}`];
  const { lost } = from.layout<SliceLayout>("shadows");
  const sound = (yield* trajectories(from, { ...scene, start })).filter(({ ending }) => !lost.includes(ending!.status));
  return kept([name, coordinates, sound.length ? sound.map(idOf) : start], () => {
    const paths = sound.length ? sound.map(({ points }) => points) : [Float64Array.from(start)];
    const points = new Float64Array(paths.reduce((sum, { length }) => sum + length, 0));
    paths.reduce((at, path) => (points.set(path, at), at + path.length), 0);
    const centre = paths[0].subarray(-start.length);
    return called<Plane>(from, name, { points, frames: points.length / start.length, centre, coordinates });
  });
}
