/** What the app needs besides, as a static site. */

import type { Engine } from "./engine/engine.ts";
import { siteEngine } from "./engine/site/engine.ts";
import type { SiteFiles } from "./generated.ts";
import { handlers, jobs } from "./liveJobs.ts";

/** The service worker fetches the whole site, so it waits for the first scene to be done. */
const QUIET_MS = 2000;

function keepForOffline({ unanswered }: Engine): void {
  let timer: ReturnType<typeof setTimeout>;
  const stop = unanswered.subscribe((count) => {
    clearTimeout(timer);
    if (!count) timer = setTimeout(() => (stop(), register().catch(() => {})), QUIET_MS);
  });
  // A private window, a sandboxed frame or plain HTTP may allow none.
  const register = async () => await navigator.serviceWorker.register("service-worker.js");
}

export function connectToSite(files: SiteFiles): Engine {
  const startWorker = () => new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  const engine = siteEngine(new URL(".", location.href), files, { jobs, handlers, startWorker });
  keepForOffline(engine);
  return engine;
}
