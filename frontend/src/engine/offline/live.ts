/**
 * The jobs that an exported page computes itself.
 *
 * To add one, export `jobs: Record<string, LiveJob>` from `features/NAME/offline.ts`, which is found
 * by its name, and have a file in `talweg/export/contents/` call `package.live` for it. A live job
 * only loops and shapes the server's messages: the mathematics is in `from.program(name)`.
 * `features/surfaces/offline.ts` is the model.
 */

import type { Scene } from "../../generated.ts";
import { Package } from "./package.ts";

/** Messages, and "pause" wherever the page may draw and a newer request may take over. */
export type Answers = Iterable<{ type: string } | "pause">;

/** The scene is as the page asks, so it holds only the keys that the page sends. */
export type LiveJob<Ask = never> = (from: Package, scene: Scene, ask: Ask) => Answers;
