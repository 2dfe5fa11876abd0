/** A recorded run in an exported page. It follows `talweg/problems/replay.py`. */

import { MAX_COORDINATE, MAX_STEPS, REPLAY } from "../../constants.ts";
import type { PathPart, Run, Scene } from "../../generated.ts";
import { withoutLook } from "../../runLabels.ts";
import { type Programs, Refusal } from "./live.ts";
import { conformed } from "./schema.ts";
import { sceneNumbers } from "./surface.ts";

type RecordedPath = Run & { path: number[][]; step?: number[]; diverged?: boolean };

/** Throws a `Refusal`. */
export function checkRecorded(run: Run, size: number, field: string): void {
  const coordinate = { type: "number", minimum: -MAX_COORDINATE, maximum: MAX_COORDINATE };
  const point = { type: "array", prefixItems: Array(size).fill(coordinate) };
  const properties = {
    optimizer: { const: "recorded" },
    path: { type: "array", items: point },
    step: { type: "array", items: { type: "number", minimum: 0, maximum: MAX_STEPS } },
    diverged: { type: "boolean" },
  };
  conformed(withoutLook(run), { properties, additionalProperties: false }, field);
  const { path, step = [...path.keys()] } = run as RecordedPath;
  if (!path.length || step.length !== path.length || step.some((one, row) => one <= step[row - 1])) {
    throw new Refusal(`${field}.path`, "give at least one point, and with any steps, a later one for each point.");
  }
}

export function replayed(from: Programs, scene: Scene, index: number): PathPart {
  const { path, step, diverged } = scene.runs[index] as RecordedPath;
  const steps = (step ?? [...path.keys()]).filter((one, row) => !row || one <= scene.steps);
  const points = path.slice(0, steps.length);
  const series = Object.fromEntries(REPLAY.measures.map((name) => [name, new Float64Array(points.length)]));
  for (let first = 0; first < points.length; first += REPLAY.batch) {
    const [batch, some] = [new Float64Array(REPLAY.batch * path[0].length), points.slice(first, first + REPLAY.batch)];
    batch.set(some.flat());
    const found = from.program(REPLAY.program)(sceneNumbers(from, scene), batch);
    REPLAY.measures.forEach((name, place) => series[name].set(found[place].subarray(0, some.length), first));
  }
  if (path[0].length <= 2) {
    path[0].forEach((_, axis) => series["xy"[axis]] = Float64Array.from(points, (point) => point[axis]));
  }
  if (step) series.step = Float64Array.from(steps);
  const status = diverged && points.length === path.length ? "diverged" : "recorded";
  const ending = { status, steps: Math.ceil(steps.at(-1)!), settled: null, beyond: null } as const;
  return { type: "path", run: index, offset: 0, series, ending };
}
