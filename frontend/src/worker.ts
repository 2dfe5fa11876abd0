/** An exported page's Worker. */

import type { LiveJob } from "./engine/offline/live.ts";
import { serve } from "./engine/offline/worker.ts";

const files = import.meta.glob<{ handlers: Record<string, LiveJob> }>("./features/*/background.ts", { eager: true });
serve(Object.assign({}, ...Object.values(files).map((file) => file.handlers)));
