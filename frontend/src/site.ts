/** What the app needs besides, as a static site. */

import type { Engine } from "./engine/engine.ts";
import { withFallback } from "./engine/fallback.ts";
import { Refusal } from "./engine/offline/live.ts";
import { siteEngine } from "./engine/site/engine.ts";
import { createLibrary } from "./engine/site/library.ts";
import { createPython } from "./engine/site/python.ts";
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

/** With a `server`, the site only stands in for it. */
export function connectToSite(files: SiteFiles, server?: Engine): Engine {
  const address = (name: string) => new URL(name, location.href).href;
  const library = createLibrary(files.index, async (name) => {
    const response = await fetch(address(name)).catch(() => null);
    if (!response?.ok) {
      throw new Refusal("", "A part of this site could not be fetched. Check the network, and reload.");
    }
    return new Uint8Array(await response.arrayBuffer());
  });
  const python = createPython({ pyodide: address(files.pyodide), python: address(files.python) });
  const startWorker = () => new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
  const own = siteEngine(library, { jobs, handlers, startWorker }, true, python);
  const engine = server ? withFallback(server, own) : own;
  keepForOffline(engine);
  return engine;
}
