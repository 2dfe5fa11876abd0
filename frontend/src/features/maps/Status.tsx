/** What is said over a map: how far it is, or why there is none. */

import type { Description, Run, Share } from "../../generated.ts";
import { useFigure } from "../../state/context.ts";
import type { Edit } from "../../state/history.ts";
import type { Resource } from "../../state/requests.ts";
import { remedyInWords } from "../../state/wording.ts";
import { entriesOf } from "./legend.ts";
import { mapsOf } from "./state.ts";

/** A basin map holds for any start, so there the reader's own is kept. */
const restored = ({ scene: saved }: Description): Edit => ({ view, start }) => ({
  ...saved,
  view,
  ...view.maps.show === "basins" && { start },
});

export function MapStatus({ of }: { of: Resource<{ progress: number }> }) {
  const { apply, described, recorded } = useFigure(mapsOf);
  const [failure, progress = 1] = [of.failure.value, of.answer.value?.progress];
  if (!failure) {
    return progress < 1 ? <progress class="map-progress" aria-label="Computing the map" value={progress} /> : null;
  }
  return (
    <p class="map-note" role="status">
      {recorded.value ? "This map was computed for the saved settings." : remedyInWords(failure, described.value)}
      {recorded.value && <button type="button" onClick={() => apply(restored(described.peek()))}>Restore them</button>}
    </p>
  );
}

/** The legends that are drawn, for those who cannot see them. */
export const SharesInWords = ({ of }: { of: { run: Run; shares: Share[]; marked: Set<number> }[] }) => (
  <ul class="map-words" data-testid="shares" aria-label="The share of each ending">
    {of.map(({ run, shares, marked }) => (
      <li key={run.slot}>{run.label}: {entriesOf(shares, marked).map(({ text }) => text).join(", ")}</li>
    ))}
  </ul>
);
