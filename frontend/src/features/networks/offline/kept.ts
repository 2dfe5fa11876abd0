/** What a network's jobs share. */

import { keeper } from "../../../engine/offline/kept.ts";

export const kept = keeper(200);
