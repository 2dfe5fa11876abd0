/** The playground's jobs in an exported page. */

import type { LiveJob, Programs } from "../../engine/offline/live.ts";
import { livePaths } from "../../engine/offline/paths.ts";
import { layoutOf, sceneNumbers } from "../../engine/offline/surface.ts";
import type { Floor, Grid, GridAsk, Scene } from "../../generated.ts";

function grid(from: Programs, scene: Scene, { window, fine }: GridAsk): Grid[] {
  const name = fine ? "fine" : "coarse";
  const [loss, height] = from.program(`grid.${name}`)(sceneNumbers(from, scene), Float64Array.from(window.flat()));
  return [{ type: "grid", window, size: layoutOf(from).grid_sizes[name], loss, height }];
}

function floor(from: Programs, scene: Scene): Floor[] {
  const [[loss], [isMinimum]] = from.program("floor")(sceneNumbers(from, scene));
  return [{ type: "floor", loss, is_minimum: !!isMinimum }];
}

export const jobs: Record<string, LiveJob> = { paths: livePaths, grid, floor };
