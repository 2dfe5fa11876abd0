/** In an exported page the maps are recordings, but the path from the start under the pointer is live. */

import type { LiveJob } from "../../engine/offline/live.ts";
import { livePaths } from "../../engine/offline/paths.ts";

export const jobs: Record<string, LiveJob> = { start_preview: livePaths };
