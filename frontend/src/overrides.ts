/** What a run sets for itself, of the scene's own keys. */

import type { Option, Run, Scene } from "./generated.ts";

export const AS_SCENE = "scene";
const KEYS = ["start", "noise", "seed", "batch_size"];

/** Whether the option stands for the scene's key of the same name, unless a run sets it. */
export const inherits = (option: Option): boolean => option.default === AS_SCENE;

/** The scene as one run meets it. A key among the optimizer's `own` options belongs to the optimizer. */
export function asRun(scene: Scene, run: Run, own: { name: string }[] = []): Scene {
  const set = KEYS.filter((key) => (run[key] ?? AS_SCENE) !== AS_SCENE && !own.some(({ name }) => name === key));
  return { ...scene, ...Object.fromEntries(set.map((key) => [key, run[key]])) };
}
