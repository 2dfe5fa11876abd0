/** Keeps a student's work in their browser, where no address holds it: in an exported file, and in a lesson. */

import { computed, signal } from "@preact/signals";
import type { Scene } from "../generated.ts";
import { sameJson } from "../json.ts";
import { perFigure } from "./context.ts";
import { toFragment, withoutTable } from "./link.ts";
import { brokenLock } from "./locks.ts";
import { remember, remembered } from "./remembered.ts";

/** All files share one storage, so work goes by the file and by the exercise as it was given. */
const nameOf = (given: Scene) => `work.${location.pathname}${toFragment(given)}` as const;

export const workOf = perFigure((figure) => {
  const { committed, described, editable, goal, open, revise, tell } = figure;
  /** The exercise that work is kept for. */
  const given = signal<Scene | null>(null);
  const hasWork = computed(() => !!given.value && !sameJson(committed.value, given.value));

  /** If the scene just opened is an exercise, take up earlier work on it, and keep what follows. True if there was any. */
  async function resumeWork(): Promise<boolean> {
    if (!goal.peek() || !editable.peek()) return false;
    const [exercise, { runs }] = [given.value = committed.peek()!, described.peek()];
    const [name, table] = [nameOf(exercise), exercise.network?.table];
    const kept = remembered(name);
    const isResumed = !!kept &&
      await revise(() => table ? { ...kept, network: { ...kept.network, table } } : kept, { refused() {} });
    if (isResumed) tell("Your earlier work on this exercise is back.");
    let last = committed.peek();
    committed.subscribe((scene) => {
      // Opening it is no change, and a host page may put another scene in its place.
      if (scene === last || brokenLock(exercise, last = scene!, runs)) return;
      remember(name, hasWork.peek() ? withoutTable(scene!) : null);
    });
    return isResumed;
  }

  return {
    hasWork,
    keepsWork: computed(() => !!given.value),
    resumeWork,
    forgetWork: () => void (given.peek() && remember(nameOf(given.peek()!), null)),
    /** Undo brings the work back. */
    startAgain: () => open(given.peek()),
  };
});
