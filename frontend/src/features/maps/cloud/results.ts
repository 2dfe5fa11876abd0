/** The seeded copies of each run. */

import { computed } from "@preact/signals";
import type { Cloud } from "../../../generated.ts";
import { perFigure } from "../../../state/context.ts";
import { simpleJob } from "../../../state/requests.ts";
import { surfaceOf } from "../../../state/surface.ts";
import { mapsOf } from "../state.ts";

export const cloudOf = perFigure((figure) => {
  const { concealed, resource, runs } = figure;
  const { chosen, drawnMap, sceneToMap } = mapsOf(figure);
  const { planeView } = surfaceOf(figure);
  const cloudJob = resource(
    simpleJob<Cloud>("cloud", true),
    () =>
      drawnMap.value === "cloud" &&
      { scene: { ...sceneToMap.value, view: planeView.value }, ask: { copies: chosen.value.copies } },
  );
  const cloud = computed(() => concealed.value ? null : cloudJob.answer.value);

  /** The copies of the runs that are not hidden. */
  const clouds = computed(() =>
    (cloud.value?.runs ?? []).map((copies) => ({ ...copies, run: runs.value[copies.run] })).filter(({ run }) =>
      !run.hidden
    )
  );
  return { cloud, cloudJob, clouds };
});
