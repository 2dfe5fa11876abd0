/** Keeps a student from changing what an exercise locks. `talweg/problems/locks.py` has the names, and grades by them. */

import { OF_THE_PROBLEM } from "../constants.ts";
import type { Goal, RunInfo, Scene } from "../generated.ts";
import { sameJson } from "../json.ts";
import { withoutLook } from "../runLabels.ts";

/** `group` is that of a run's option. A name that no goal can free, such as "problem", is locked in every exercise. */
export function isLockedBy(goal: Goal | null | undefined, name: string, group?: string): boolean {
  if (!goal) return false;
  const ofOptimizer = name === "optimizer" || (group !== undefined && !OF_THE_PROBLEM.includes(group));
  return goal.locked.includes(name) || !(goal.free.includes(name) || (ofOptimizer && goal.free.includes("runs")));
}

function settingsOf({ surface, network, start, runs: _, view: _view, ...shared }: Scene): Record<string, unknown> {
  const under = (prefix: string, some: object | null = null) =>
    Object.fromEntries(Object.entries(some ?? {}).map(([key, value]) => [`${prefix}.${key}`, value]));
  return {
    ...under("surface", { ...surface, params: undefined }),
    ...under("network", { ...network, table: undefined, plane: undefined }),
    ...under("surface.params", surface?.params),
    ...shared,
    start: [start, network?.plane],
  };
}

const differing = (before: Record<string, unknown>, after: Record<string, unknown>) =>
  Object.keys({ ...before, ...after }).filter((name) => !sameJson(before[name], after[name]));

/** A locked setting in which the scenes differ. `infos` are those of the runs `before`. */
export function brokenLock(before: Scene, after: Scene, infos: RunInfo[]): string | undefined {
  const { goal } = before;
  if (!goal) return;
  const setting = differing(settingsOf(before), settingsOf(after)).find((name) => isLockedBy(goal, name));
  if (setting) return setting;
  const [kinds, next] = [before, after].map(({ runs }) => runs.map((run) => run.optimizer));
  if (!sameJson(kinds, next)) return isLockedBy(goal, "optimizer") ? "optimizer" : undefined;
  return before.runs.flatMap((run, at) =>
    differing(withoutLook(run), withoutLook(after.runs[at])).filter((name) =>
      isLockedBy(goal, name, infos[at].options.find((option) => option.name === name)?.group ?? "")
    )
  )[0];
}
