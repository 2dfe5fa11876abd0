/** What a figure does when the server has run the user's plugins again. */

import { LOOK } from "../constants.ts";
import type { Reloaded, Scene } from "../generated.ts";
import { withoutRun } from "./drafts.ts";
import { runPath } from "./userSet.ts";

/** A draft in which their optimizers keep what the user set, and take the file's defaults for the rest. */
export function afterReload(scene: Scene, { removed, lost_options }: Reloaded, isSet: (path: string) => boolean) {
  const rest = scene.runs.filter((run) => removed.includes(run.optimizer)).reduce(withoutRun, scene);
  const runs = rest.runs.map((run) => {
    const lost = lost_options[run.optimizer];
    const stays = (key: string) =>
      !lost || ["optimizer", ...LOOK].includes(key) || (isSet(runPath(run, key)) && !lost.includes(key));
    return Object.fromEntries(Object.entries(run).filter(([key]) => stays(key)));
  });
  return { ...rest, runs };
}
