import type { Grid } from "../../../generated.ts";
import { span } from "../../../plots/frame.ts";
import { useFigure } from "../../../state/context.ts";
import { surfaceOf } from "../../../state/surface.ts";
import { tracksOf } from "../../../state/tracks.ts";
import { mapsOf } from "../state.ts";
import { MapStatus, SharesInWords } from "../Status.tsx";
import { cloudMarksOf } from "./marks.ts";
import { cloudOf } from "./results.ts";

/** About the slope of the lower ground in view: enough to scatter the copies, and not to blow them up. */
function slopeOf({ loss, window }: Grid): number {
  const heights = loss.filter(Number.isFinite).sort();
  return (heights[heights.length >> 2] - heights[0]) / (span(window[1]) / 2);
}

export function CloudNotes() {
  const { grid, tracks } = useFigure(surfaceOf, tracksOf);
  const { apply, cloudJob, clouds, marked, recorded, scene, showsShares } = useFigure(cloudOf, mapsOf, cloudMarksOf);
  // A function has no grid. Each coordinate's share of the slope at the start, made gentler, serves instead.
  const first = tracks.value[0]?.series.gradient_norm?.[0];
  const slope = () => grid.peek() ? slopeOf(grid.peek()!) : first! / Math.sqrt(scene.peek().start.length) / 3;
  const addNoise = () => apply(() => ({ noise: Math.min(1e9, +slope().toPrecision(1) || 1) }));
  return (
    <>
      {cloudJob.failure.value && !scene.value.noise && (grid.value || first !== undefined) && !recorded.value
        ? (
          <p class="map-note" role="status">
            A cloud needs noise to scatter its copies.
            <button type="button" onClick={addNoise}>Add noise</button>
          </p>
        )
        : <MapStatus of={cloudJob} />}
      {showsShares.value && <SharesInWords of={clouds.value.map((one) => ({ ...one, marked: marked.value }))} />}
    </>
  );
}
