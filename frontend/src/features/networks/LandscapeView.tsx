/** The landscape, and beneath it what a plane cannot show: each run's true loss, and the runs that are not on it. */

import type { ReadonlySignal } from "@preact/signals";
import { Undo2 } from "lucide-preact";
import { Select } from "../../controls/Select.tsx";
import { Words } from "../../controls/Words.tsx";
import { formatNumber } from "../../format.ts";
import type { Projection, Run } from "../../generated.ts";
import { Landscape } from "../../plots/Landscape.tsx";
import { useFigure } from "../../state/context.ts";
import { RunMarker } from "../../workbench/RunLook.tsx";
import { weightPlaneOf } from "./plane.ts";
import { frameAt } from "./results.ts";
import { networkOf } from "./scene.ts";

const PLANES = { pca: "PCA plane", random: "Random plane" };

export function PlaneChoice() {
  const { choosePlane, isHeld, networkView, shows } = useFigure(weightPlaneOf, networkOf);
  if (!shows("view") || isHeld.value) return null;
  return (
    <Select
      label="Plane"
      choices={PLANES}
      value={networkView.value.plane}
      onChange={(plane) => choosePlane({ plane })}
    />
  );
}

type Projected = { run: Run; projection: Pick<Projection, "step" | "true_loss" | "plane_loss"> };

export function Losses({ of }: { of: ReadonlySignal<Projected[]> }) {
  const { concealed, position } = useFigure();
  if (concealed.value || !of.value.length) return null;
  return (
    <>
      <span>True loss / loss in this plane</span>
      {of.value.map(({ run, projection }) => {
        const frame = frameAt(projection, position.value);
        return (
          <span key={run.slot} class="pair" title={run.label} data-testid="true-loss">
            <RunMarker run={run} />
            <span class="unseen">{run.label}</span>
            {formatNumber(projection.true_loss[frame], 2)} / {formatNumber(projection.plane_loss[frame], 2)}
          </span>
        );
      })}
    </>
  );
}

function OtherModels() {
  const { choosePlane, landscape, runs, selected } = useFigure(weightPlaneOf, networkOf);
  const leftOff = [...runs.value.entries()].filter(([index, run]) =>
    !run.hidden && landscape.value?.runs.includes(index) === false
  );
  if (!leftOff.length && selected.value === null) return null;
  return (
    <p class="readings">
      {leftOff.length > 0 && <span>Another model, so not on this landscape:</span>}
      {leftOff.map(([index, run]) => (
        <button
          key={index}
          type="button"
          aria-label={`Show the landscape of ${run.label}`}
          onClick={() => choosePlane({ selected: index })}
        >
          <RunMarker run={run} /> <Words text={run.label} />
        </button>
      ))}
      {selected.value !== null && (
        <button type="button" onClick={() => choosePlane({ selected: null })}>Back to the scene’s model</button>
      )}
    </p>
  );
}

function Release() {
  const { editable, isHeld, network, releaseStart } = useFigure(networkOf, weightPlaneOf);
  if (!editable.value || !network.value.plane) return null;
  return (
    <p class="plot-note held">
      <span>{isHeld.value ? "The plane is held still." : "Another model’s start was moved."}</span>
      <button type="button" onClick={releaseStart}>
        <Undo2 /> Reset the start
      </button>
    </p>
  );
}

export function LandscapeView() {
  const { landscape, shownProjections, weightPlane } = useFigure(weightPlaneOf);
  return (
    <section class="plane" aria-label="Loss landscape">
      <Landscape of={weightPlane}>
        <Release />
      </Landscape>
      <div class="small-print">
        <p class="readings">
          <Losses of={shownProjections} />
        </p>
        <p>{landscape.value?.note ?? "Training…"}</p>
        <OtherModels />
      </div>
    </section>
  );
}
