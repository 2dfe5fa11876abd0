/** What each map puts on the page. */

import { useFigure } from "../../state/context.ts";
import { CloudNotes } from "./cloud/CloudNotes.tsx";
import { OrbitDock } from "./curve/Orbits.tsx";
import { stripsOf } from "./curve/strips.ts";
import { HyperDock } from "./hyper/HyperDock.tsx";
import { mapsOf } from "./state.ts";
import { MapStatus } from "./Status.tsx";

export function Dock() {
  const { drawnMap } = useFigure(mapsOf);
  return drawnMap.value === "hypermap" ? <HyperDock /> : drawnMap.value === "orbits" ? <OrbitDock /> : null;
}

export function OverPlot() {
  const { drawnMap, hasStrips, showing, strips, view } = useFigure(mapsOf, stripsOf);
  if (hasStrips.value) return <MapStatus of={strips} />;
  if (drawnMap.value === "cloud") return <CloudNotes />;
  return showing.value === "basins" && view.value.mode === "3d" ? <p class="map-note">Basin maps show in 2D.</p> : null;
}
