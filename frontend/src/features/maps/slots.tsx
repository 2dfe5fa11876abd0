/** What each map puts on the page. */

import { useFigure } from "../../state/context.ts";
import { CloudNotes } from "./cloud/CloudNotes.tsx";
import { HyperDock } from "./hyper/HyperDock.tsx";
import { mapsOf } from "./state.ts";

export function Dock() {
  const { drawnMap } = useFigure(mapsOf);
  return drawnMap.value === "hypermap" ? <HyperDock /> : null;
}

export function OverPlot() {
  const { drawnMap, showing, view } = useFigure(mapsOf);
  if (drawnMap.value === "cloud") return <CloudNotes />;
  return showing.value === "basins" && view.value.mode === "3d" ? <p class="map-note">Basin maps show in 2D.</p> : null;
}
