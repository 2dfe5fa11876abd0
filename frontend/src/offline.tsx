/** An exported page: the same page behind the offline engine. Only lessons look at their address. */

import { showApp } from "./app/App.tsx";
import { offlineEngine } from "./engine/offline/engine.ts";
import { packages } from "./engine/offline/package.ts";
import { greetHost } from "./features/lectures/host.ts";
import { startExportedLessons } from "./features/lessons/exported.ts";
import { handlers, jobs } from "./liveJobs.ts";
import { createFigure } from "./state/figure.ts";

const [{ default: Background }] = Object.values(
  import.meta.glob<{ default: new () => Worker }>("./worker.ts", { eager: true, query: "?worker&inline" }),
);
const liveJobs = { jobs, handlers, startWorker: () => new Background() };
const has3d = document.documentElement.dataset.chunks!.split(" ").includes("surface");
const figure = createFigure(null, offlineEngine(packages, liveJobs, has3d), { fillsPage: true });
greetHost(figure);
if (!startExportedLessons(figure)) figure.open(packages[0].description.scene);
showApp(figure);
