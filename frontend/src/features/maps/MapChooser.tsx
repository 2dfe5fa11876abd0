import { Select } from "../../controls/Select.tsx";
import type { MapsView } from "../../generated.ts";
import { useFigure } from "../../state/context.ts";
import { surfaceOf } from "../../state/surface.ts";
import { mapsOf } from "./state.ts";

type Show = MapsView["show"];

const TITLES: Record<Show, string> = {
  none: "No map",
  basins: "Basins",
  hypermap: "Hyperparameters",
  cloud: "Cloud",
  orbits: "Resting places",
};

/** The usual amounts, and the scene's own. */
function Amount() {
  const { chosen, setMaps, showing } = useFigure(mapsOf);
  const [key, label, usual, unit] = showing.value === "cloud"
    ? ["copies", "Copies", [100, 300, 1000], " copies"] as const
    : ["resolution", "Map resolution", [128, 256, 512, 1024], "²"] as const;
  const own = chosen.value[key];
  const choices = Object.fromEntries([...usual, own].map((amount) => [amount, amount + unit]));
  return <Select {...{ label, choices }} value={String(own)} onChange={(amount) => setMaps({ [key]: +amount })} />;
}

export function MapChooser() {
  const { available, onSurface, recorded, setMaps, showing, shows } = useFigure(mapsOf, surfaceOf);
  const offered = Object.entries(TITLES).filter(([show]) => available(show));
  if (!shows("maps") || offered.length < 2) return null;
  return (
    <div class="map-chooser">
      <Select
        label="Map"
        choices={Object.fromEntries(offered) as typeof TITLES}
        value={showing.value}
        onChange={(show) => setMaps({ show })}
      />
      {(showing.value === "cloud" || (showing.value !== "none" && onSurface.value)) && !recorded.value && <Amount />}
    </div>
  );
}
