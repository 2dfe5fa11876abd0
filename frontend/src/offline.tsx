/** An exported page: the same page behind the offline engine. Only lessons look at their address. */

import { showApp } from "./app/App.tsx";
import { offlineEngine } from "./engine/offline/engine.ts";
import type { LiveJob } from "./engine/offline/live.ts";
import { packages } from "./engine/offline/package.ts";
import { greetHost } from "./features/lectures/host.ts";
import { startExportedLessons } from "./features/lessons/exported.ts";
import { createFigure } from "./state/figure.ts";

declare global {
  interface ImportMeta {
    glob<Module>(pattern: string, options: { eager: true }): Record<string, Module>;
  }
}

const files = import.meta.glob<{ jobs: Record<string, LiveJob> }>("./features/*/offline.ts", { eager: true });
const liveJobs = Object.assign({}, ...Object.values(files).map((file) => file.jobs));
const has3d = document.documentElement.dataset.chunks!.split(" ").includes("surface");
const figure = createFigure(null, offlineEngine(packages, liveJobs, has3d), { fillsPage: true });
greetHost(figure);
if (!startExportedLessons(figure)) figure.open(packages[0].description.scene);
showApp(figure);
