/** Adding runs that were taken elsewhere. */

import type { PathsRead } from "../generated.ts";
import { sameJson } from "../json.ts";
import { isRecorded } from "../runLabels.ts";
import type { Figure } from "./figure.ts";

/** So that the race is fair and whole, the others start where the first does, and go on for as long, if they may. */
export async function addRecordedRuns(
  { isLocked, revise, scene, tell }: Figure,
  found: PathsRead["runs"],
): Promise<void> {
  const added = found as { path: number[][]; step?: number[] }[];
  const before = scene.peek().start;
  const isDone = await revise((scene) => ({
    ...scene,
    start: scene.runs.some(isRecorded) || isLocked("start") ? scene.start : added[0].path[0],
    steps: isLocked("steps")
      ? scene.steps
      : Math.max(scene.steps, ...added.map(({ path, step }) => step?.at(-1) ?? path.length - 1)),
    runs: [...scene.runs, ...added],
  }));
  if (isDone && !sameJson(before, scene.peek().start)) tell("The start moved to where the recorded run begins.");
}
