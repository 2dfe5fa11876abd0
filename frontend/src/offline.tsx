/** An exported page: the same page behind the offline engine. Only lessons look at their address. */

import { showApp } from "./app/App.tsx";
import { offlineEngine } from "./engine/offline/engine.ts";
import { packages, unpacked } from "./engine/offline/package.ts";
import { siteEngine } from "./engine/site/engine.ts";
import { createLibrary } from "./engine/site/library.ts";
import { greetHost } from "./features/lectures/host.ts";
import { startExportedLessons } from "./features/lessons/exported.ts";
import { handlers, jobs } from "./liveJobs.ts";
import { createFigure } from "./state/figure.ts";
import { workOf } from "./state/work.ts";

const [{ default: Background }] = Object.values(
  import.meta.glob<{ default: new () => Worker }>("./worker.ts", { eager: true, query: "?worker&inline" }),
);
const liveJobs = { jobs, handlers, startWorker: () => new Background() };
const has3d = document.documentElement.dataset.chunks!.split(" ").includes("surface");
const pickers = document.querySelector('script[type="application/x-talweg-site"]');
const site = pickers && unpacked<{ index: string; files: Record<string, Uint8Array> }>(pickers.textContent!);
const engine = site
  ? siteEngine(createLibrary(site.index, (name) => Promise.resolve(site.files[name])), liveJobs, has3d)
  : offlineEngine(packages, liveJobs, has3d);
const figure = createFigure(null, engine, { fillsPage: true });
greetHost(figure);
if (!startExportedLessons(figure)) figure.open(packages[0].description.scene).then(workOf(figure).resumeWork);
showApp(figure);
