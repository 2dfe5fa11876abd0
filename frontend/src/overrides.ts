/** What a run sets for itself, of the scene's own keys. */

import { AS_SCENE, OF_THE_SCENE } from "./constants.ts";
import type { Option, Run, Scene } from "./generated.ts";

/** Whether the option stands for the scene's key of the same name, unless a run sets it. */
export const inherits = (option: Option): boolean => option.default === AS_SCENE;

/** The scene as one run meets it. A key among the optimizer's `own` options belongs to the optimizer. */
export function asRun(scene: Scene, run: Run, own: { name: string }[] = []): Scene {
  const set = OF_THE_SCENE.filter((key) =>
    (run[key] ?? AS_SCENE) !== AS_SCENE && !own.some(({ name }) => name === key)
  );
  return { ...scene, ...Object.fromEntries(set.map((key) => [key, run[key]])) };
}
