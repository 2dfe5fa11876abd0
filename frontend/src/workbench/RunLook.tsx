/** A run's marker, and the controls for its colour and dash. */

import { RotateCcw } from "lucide-preact";
import { IconButton } from "../controls/IconButton.tsx";
import type { Run } from "../generated.ts";
import { DASHES, markerPoints, runDash } from "../plots/marks.ts";
import { useFigure } from "../state/context.ts";
import { runColor } from "../state/theme.ts";

export function RunMarker({ run }: { run: Pick<Run, "color" | "slot"> }) {
  const { palette } = useFigure();
  return (
    <svg class="marker" viewBox="-8 -8 16 16" aria-hidden="true">
      <polygon points={markerPoints(run.slot, 0, 0, 5).join(" ")} fill={runColor(palette.value, run)} />
    </svg>
  );
}

/** For a menu of runs. */
export const runChoices = (runs: Iterable<[number, Run]>): Record<string, string> =>
  Object.fromEntries([...runs].map(([index, { label }]) => [index, label]));

export function RunLook({ index, run }: { index: number; run: Run }) {
  const { commit, editRun, palette, setRun } = useFigure();
  const color = runColor(palette.value, run);
  return (
    <div class="run-look">
      <span class="option-title">Line</span>
      <input
        type="color"
        aria-label={`Colour of ${run.label}`}
        value={color}
        onInput={(event) => editRun(index, { color: event.currentTarget.value })}
        onChange={commit}
      />
      <div class="segmented" role="group" aria-label={`Dash of ${run.label}`}>
        {(Object.keys(DASHES) as Run["dash"][]).map((dash) => (
          <button
            key={dash}
            type="button"
            aria-label={dash}
            aria-pressed={dash === run.dash}
            onClick={() => setRun(index, { dash })}
          >
            <svg viewBox="0 -6 24 12" aria-hidden="true">
              <path d="M0 0h24" stroke={color} stroke-width={2} stroke-dasharray={runDash({ dash }, 2)?.join(" ")} />
            </svg>
          </button>
        ))}
      </div>
      {typeof run.color === "string" && (
        <IconButton
          icon={RotateCcw}
          label="Use the theme’s colour"
          onClick={() => setRun(index, { color: run.slot })}
        />
      )}
    </div>
  );
}
