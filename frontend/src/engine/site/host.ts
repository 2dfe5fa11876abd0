/** The translated programs, as Python calls them. See `talweg/site/in_browser/`. */

import type { PathPart, Scene } from "../../generated.ts";
import { pathParts } from "../offline/paths.ts";
import { layoutOf, withData } from "../offline/surface.ts";
import { type Carried, programsOf } from "../offline/worker.ts";

export function hostOf(carried: Carried) {
  const from = programsOf(carried);

  /** How the scene's one run ends: its status, steps, x, y and loss. */
  function end(scene: Scene): number[] {
    const { series, ending } = [...pathParts(from, scene, 0)].at(-1)!;
    const last = ["x", "y", "loss"].map((name) => series[name].at(-1)!);
    return [layoutOf(from).statuses.indexOf(ending!.status), ending!.settled ?? ending!.steps, ...last];
  }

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
    /** `values` has a row for each run, of the options with these names, or of `start.0` and `start.1`. */
    ends(text: string, varied: string, values: Float64Array): Float64Array {
      const [scene, names]: [Scene, string[]] = [JSON.parse(text), JSON.parse(varied)];
      const ends = [];
      for (let at = 0; at < values.length;) {
        for (const name of names) {
          if (name.startsWith("start.")) scene.start[+name.at(-1)!] = values[at++];
          else scene.runs[0][name] = values[at++];
        }
        ends.push(...end(scene));
      }
      return Float64Array.from(ends);
    },
  };
}
