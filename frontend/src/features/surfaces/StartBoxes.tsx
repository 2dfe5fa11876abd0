import { NumberBox } from "../../controls/NumberBox.tsx";
import type { Point } from "../../geometry.ts";
import { useFigure } from "../../state/context.ts";
import { surfaceOf } from "../../state/surface.ts";

/** The start, typed exactly. */
export function StartBoxes() {
  const { apply, scene, surfaceInfo } = useFigure(surfaceOf);
  const { start } = scene.value;
  return (
    <div class="option pair">
      <span>Start</span>
      {surfaceInfo.value.coordinates.map((name, axis) => (
        <NumberBox
          key={axis}
          label={`Start ${name}`}
          value={start?.[axis] ?? 0}
          limits={[-1e12, 1e12]}
          onChange={(value) => apply(({ start }) => ({ start: start.with(axis, value) as Point }))}
        />
      ))}
    </div>
  );
}
