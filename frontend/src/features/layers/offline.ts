/** The probes in an exported page. */

import type { LiveJob } from "../../engine/offline/live.ts";
import { probed, sceneNumbers } from "../../engine/offline/surface.ts";
import type { ProbeAsk } from "../../generated.ts";

const live = (job: string): LiveJob<ProbeAsk> => (from, scene, ask) => [
  probed(from, from.layout(job), sceneNumbers(from, scene), ask.numbers),
];

export const jobs: Record<string, LiveJob> = Object.fromEntries(
  ["critical", "field", "flow", "curvature", "differences", "model"].map((job) => [job, live(job)]),
);
