import type { Grid } from "../../../generated.ts";
import { span } from "../../../plots/frame.ts";
import { useFigure } from "../../../state/context.ts";
import { surfaceOf } from "../../../state/surface.ts";
import { mapsOf } from "../state.ts";
import { MapStatus, SharesInWords } from "../Status.tsx";
import { cloudMarksOf } from "./marks.ts";
import { cloudOf } from "./results.ts";

/** About the slope of the lower ground in view: enough to scatter the copies, and not to blow them up. */
function noiseFor({ loss, window }: Grid): number {
  const heights = loss.filter(Number.isFinite).sort();
  const slope = (heights[heights.length >> 2] - heights[0]) / (span(window[1]) / 2);
  return Math.min(1e9, +slope.toPrecision(1) || 1);
}

export function CloudNotes() {
  const { grid } = useFigure(surfaceOf);
  const { apply, cloudJob, clouds, marked, recorded, scene, showsShares } = useFigure(cloudOf, mapsOf, cloudMarksOf);
  return (
    <>
      {cloudJob.failure.value && !scene.value.noise && grid.value && !recorded.value
        ? (
          <p class="map-note" role="status">
            A cloud needs noise to scatter its copies.
            <button type="button" onClick={() => apply(() => ({ noise: noiseFor(grid.peek()!) }))}>Add noise</button>
          </p>
        )
        : <MapStatus of={cloudJob} />}
      {showsShares.value && <SharesInWords of={clouds.value.map((one) => ({ ...one, marked: marked.value }))} />}
    </>
  );
}
