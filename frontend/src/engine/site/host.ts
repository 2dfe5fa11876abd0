/** The translated programs, as Python calls them. See `talweg/site/in_browser/`. */

import type { PathPart } from "../../generated.ts";
import { pathParts } from "../offline/paths.ts";
import { layoutOf, withData } from "../offline/surface.ts";
import { type Carried, programsOf } from "../offline/worker.ts";
import { ordered, WORKERS } from "./pool.ts";

export function hostOf(carried: Carried, isWanted: () => boolean) {
  const from = programsOf(carried);
  const awaited: Promise<void>[] = [];

  const path = (scene: string, keep?: (points: Float64Array) => void) =>
    [...pathParts(from, JSON.parse(scene), 0, keep)].map((
      part: PathPart,
    ) => [part.offset, part.series, JSON.stringify(part.ending)]);

  return {
    carried: () => JSON.stringify(carried),
    layout: (name: string) => JSON.stringify(from.layout(name)),
    named: (name: string, given: object) => from.program<(given: object) => unknown>(name)(given),
    /** The first array begins with the scene's numbers. */
    call: (name: string, numbers: Float64Array, ...more: Float64Array[]) =>
      from.program(name)(withData(from, numbers.subarray(0, layoutOf(from).numbers.length)), ...more),
    path: (scene: string) => path(scene),
    pathWithPoints(scene: string) {
      const chunks: Float64Array[] = [];
      return [path(scene, (points) => void chunks.push(points)), chunks];
    },
    workers: WORKERS,
    order: (program: string, ...given: Float64Array[]) => ordered({ carried, program, given }, isWanted),
    /** At the job's next pause. */
    waitFor: (order: ReturnType<typeof ordered>) => void (awaited[0] = order.ready),
    pause: () => awaited.pop() ?? "pause" as const,
  };
}
