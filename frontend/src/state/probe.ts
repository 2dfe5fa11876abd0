/** Probes: jobs that take a surface and a few numbers, and give named arrays. */

import { computed, type ReadonlySignal } from "@preact/signals";
import type { Arrays } from "../generated.ts";
import type { Figure } from "./figure.ts";
import { simpleJob } from "./requests.ts";
import { surfaceOf } from "./surface.ts";

export type Probed = Arrays["arrays"];

/** `numbers` may read signals. The start and the runs are no part of the question, so a drag does not ask again. */
export function probe(figure: Figure, job: string, numbers: () => number[] | null): ReadonlySignal<Probed | null> {
  const { resource } = figure;
  const { bareSurface, surfaceKey } = surfaceOf(figure);
  const { answer } = resource(simpleJob<Arrays>(job, true), () => {
    const asked = bareSurface() && numbers();
    return !!asked?.every(Number.isFinite) &&
      { scene: bareSurface(), ask: { numbers: asked }, subject: surfaceKey.value };
  });
  return computed(() => answer.value?.arrays ?? null);
}
