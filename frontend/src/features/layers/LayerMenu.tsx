import { useSignal } from "@preact/signals";
import { Layers } from "lucide-preact";
import { IconButton } from "../../controls/IconButton.tsx";
import { Popover } from "../../controls/Popover.tsx";
import { markerPoints } from "../../plots/marks.ts";
import { useFigure } from "../../state/context.ts";
import { surfaceOf } from "../../state/surface.ts";
import { KINDS, type LayerName, LAYERS, layersOf } from "./layers.ts";

const Key = () => (
  <p class="layer-key">
    {KINDS.map(([name, shape]) => (
      <span key={name}>
        <svg viewBox="-8 -8 16 16" aria-hidden="true">
          <polygon class={name} points={markerPoints(shape, 0, 0, 4).join(" ")} />
        </svg>
        {name}
      </span>
    ))}
  </p>
);

function Switch({ name }: { name: LayerName }) {
  const { layers, setView } = useFigure(layersOf);
  const on = layers.value.includes(name);
  const toggle = () =>
    setView({ layers: on ? layers.value.filter((other) => other !== name) : [...layers.value, name] });
  return (
    <>
      <label class="switch">
        <input type="checkbox" role="switch" checked={on} onChange={toggle} />
        {LAYERS[name].title}
      </label>
      {on && name === "critical" && <Key />}
    </>
  );
}

export function LayerMenu() {
  const { layers, offers, onSurface, shows, view } = useFigure(surfaceOf, layersOf);
  const isOpen = useSignal(false);
  const offered = (Object.keys(LAYERS) as LayerName[]).filter((name) => offers(LAYERS[name].job));
  if (!onSurface.value || view.value.maps.show === "basins" || !shows("layers") || !offered.length) return null;
  return (
    <div class="layer-menu" data-active={layers.value.length > 0}>
      <IconButton
        icon={Layers}
        label="Layers"
        aria-expanded={isOpen.value}
        onClick={() => isOpen.value = !isOpen.value}
      />
      {isOpen.value && (
        <Popover onClose={() => isOpen.value = false}>
          {offered.map((name) => <Switch key={name} name={name} />)}
        </Popover>
      )}
    </div>
  );
}
