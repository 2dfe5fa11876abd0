/** A function's jobs in an exported page. Its paths are computed as a surface's are. */

import type { LiveJob, Programs } from "../../engine/offline/live.ts";
import { sceneNumbers } from "../../engine/offline/surface.ts";
import type { CurveAsk, CurveShape, Scene } from "../../generated.ts";

function curve(from: Programs, scene: Scene, { span }: CurveAsk): CurveShape[] {
  const [x, loss, heights] = from.program("curve")(sceneNumbers(from, scene), Float64Array.from(span!));
  return [{ type: "curve", x, loss, heights }];
}

export const jobs: Record<string, LiveJob> = { curve };
