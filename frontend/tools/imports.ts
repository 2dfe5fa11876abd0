/** The rules for what may import what. */

import { dirname, join } from "node:path/posix";

/** A module imports only from its own layer and those after it. The entry points stand above all. */
const LAYERS = ["app", "features", "workbench", "plots", "controls", "state", "engine"];
const ENTRIES = ["main.tsx", "offline.tsx", "site.ts", "standby.ts", "liveJobs.ts", "worker.ts"];

/** By path within `src`: the modules that each imports. */
export type Graph = Record<string, string[]>;

export const importsIn = (path: string, source: string): string[] =>
  [...source.matchAll(/(?:from |import |import\()"(\.[^"]*\.tsx?)"/g)].map(([, name]) => join(dirname(path), name));

function depthOf(path: string): number {
  if (!path.includes("/")) return ENTRIES.includes(path) ? -1 : LAYERS.length;
  const depth = LAYERS.indexOf(path.split("/")[0]);
  if (depth < 0) throw new Error(`${path} is in no layer.`);
  return depth;
}

const featureOf = (path: string) => path.match(/^features\/([^/]+)/)?.[1];

/** A sentence for each import that breaks a rule. */
export function breaches(graph: Graph): string[] {
  const found: string[] = [];
  const cleared = new Set<string>();
  function visit(path: string, trail: string[]): void {
    if (trail.includes(path)) {
      return void found.push(`circle: ${[...trail.slice(trail.indexOf(path)), path].join(" → ")}`);
    }
    if (cleared.has(path)) return;
    for (const other of graph[path] ?? []) {
      if (depthOf(other) < depthOf(path)) found.push(`${path} imports ${other}, from a layer above`);
      else if (featureOf(other) && featureOf(path) && featureOf(other) !== featureOf(path)) {
        found.push(`${path} imports ${other}, from another feature`);
      }
      visit(other, [...trail, path]);
    }
    cleared.add(path);
  }
  Object.keys(graph).forEach((path) => visit(path, []));
  return found;
}
