/** What the app needs besides, as a static site. */

import { signal } from "@preact/signals";
import { type Engine, whenQuiet } from "./engine/engine.ts";
import { withFallback } from "./engine/fallback.ts";
import { Refusal } from "./engine/offline/live.ts";
import { siteEngine } from "./engine/site/engine.ts";
import { createLibrary } from "./engine/site/library.ts";
import { createPython } from "./engine/site/python.ts";
import type { SiteFiles } from "./generated.ts";
import { handlers, jobs } from "./liveJobs.ts";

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
  const engine = server ? withFallback(server, signal(own)) : own;
  // The service worker fetches the whole site. A private window, a sandboxed frame or plain HTTP may allow none.
  whenQuiet(engine).then(() => navigator.serviceWorker.register("service-worker.js")).catch(() => {});
  return engine;
}
