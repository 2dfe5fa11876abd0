import { MAX_COORDINATE } from "../../constants.ts";
import { NumberBox } from "../../controls/NumberBox.tsx";
import { useFigure } from "../../state/context.ts";
import { surfaceOf } from "../../state/surface.ts";

/** The start, typed exactly. */
export function StartBoxes() {
  const { apply, functionInfo, scene, surfaceInfo } = useFigure(surfaceOf);
  const { start } = scene.value;
  const names = functionInfo.value?.names ?? surfaceInfo.value.coordinates;
  if (!names.length) return null;
  return (
    <div class="option pair">
      <span>Start</span>
      {names.map((name, axis) => (
        <NumberBox
          key={axis}
          label={`Start ${name}`}
          value={start?.[axis] ?? 0}
          limits={[-MAX_COORDINATE, MAX_COORDINATE]}
          onChange={(value) => apply(({ start }) => ({ start: start.with(axis, value) as typeof start }))}
        />
      ))}
    </div>
  );
}
