/** A recorded run in an exported page. It follows `talweg/problems/replay.py`. */

import type { PathPart, Run, Scene } from "../../generated.ts";
import { withoutLook } from "../../runLabels.ts";
import { type Programs, Refusal } from "./live.ts";
import { conformed } from "./schema.ts";
import { sceneNumbers } from "./surface.ts";

type RecordedPath = Run & { path: number[][]; step?: number[]; diverged?: boolean };

const BATCH = 128;
const MEASURES = ["loss", "gradient_norm", "slope"];

/** Throws a `Refusal`. */
export function checkRecorded(run: Run, size: number, field: string): void {
  const point = { type: "array", prefixItems: Array(size).fill({ type: "number", minimum: -1e12, maximum: 1e12 }) };
  const properties = {
    optimizer: { const: "recorded" },
    path: { type: "array", items: point },
    step: { type: "array", items: { type: "number", minimum: 0, maximum: 1e5 } },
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
  const series = Object.fromEntries(MEASURES.map((name) => [name, new Float64Array(points.length)]));
  for (let first = 0; first < points.length; first += BATCH) {
    const [batch, some] = [new Float64Array(BATCH * path[0].length), points.slice(first, first + BATCH)];
    batch.set(some.flat());
    const found = from.program("path.recorded")(sceneNumbers(from, scene), batch);
    MEASURES.forEach((name, place) => series[name].set(found[place].subarray(0, some.length), first));
  }
  if (path[0].length <= 2) {
    path[0].forEach((_, axis) => series["xy"[axis]] = Float64Array.from(points, (point) => point[axis]));
  }
  if (step) series.step = Float64Array.from(steps);
  const status = diverged && points.length === path.length ? "diverged" : "recorded";
  const ending = { status, steps: Math.ceil(steps.at(-1)!), settled: null, beyond: null } as const;
  return { type: "path", run: index, offset: 0, series, ending };
}
