/** The main plots in many dimensions: a plane, and one view beside it. */

import { Undo2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { NumberBox } from "../../controls/NumberBox.tsx";
import { Select } from "../../controls/Select.tsx";
import { Words } from "../../controls/Words.tsx";
import type { FunctionView } from "../../generated.ts";
import { Chart } from "../../plots/Chart.tsx";
import { Landscape } from "../../plots/Landscape.tsx";
import { Plot } from "../../plots/Plot.tsx";
import { useFigure } from "../../state/context.ts";
import { surfaceOf } from "../../state/surface.ts";
import { RunMarker } from "../../workbench/RunLook.tsx";
import { sidesOf } from "./sides.ts";
import { sliceOf } from "./slice.ts";
import { functionOf } from "./state.ts";

const PLANES = { pca: "PCA plane", random: "Random plane", coordinates: "Two coordinates", none: "No plane" };
const SIDES = { modes: "Errors", picture: "Pictures", spectrum: "Spectrum" };

/** A view's window and notes are in the coordinates of its plane. */
function usePlaneChoice() {
  const { choices, setView } = useFigure(functionOf);
  return (change: Partial<FunctionView>) => setView({ window: null, function: { ...choices.peek(), ...change } });
}

export function ViewChoices() {
  const { choices, choose, editable, functionInfo, inMany, inspected, shows, showsPlane, side } = useFigure(
    functionOf,
    surfaceOf,
  );
  const choosePlane = usePlaneChoice();
  if (!inMany.value || !shows("view") || !editable.value) return null;
  const sides = Object.fromEntries(functionInfo.value!.sides.map((name) => [name, SIDES[name]]));
  return (
    <div class="function-choices">
      <Select label="Plane" choices={PLANES} value={choices.value.plane} onChange={(plane) => choosePlane({ plane })} />
      {(inspected.value === null || !showsPlane.value) && (
        <Select
          label="Side view"
          choices={{ ...sides, ...showsPlane.value && { none: "No side view" } } as Record<
            FunctionView["side"],
            string
          >}
          value={side.value ?? "none"}
          onChange={(side) => choose({ side })}
        />
      )}
    </div>
  );
}

function Coordinates() {
  const { choices, editable, shows, size } = useFigure(functionOf);
  const choosePlane = usePlaneChoice();
  const { coordinates, plane } = choices.value;
  if (plane !== "coordinates" || !shows("view") || !editable.value) return null;
  // Choosing the other axis's coordinate swaps the two.
  const choose = (axis: number, place: number) =>
    choosePlane({
      coordinates:
        (coordinates[1 - axis] === place ? coordinates.toReversed() : coordinates.with(axis, place)) as never,
    });
  return (
    <span class="coordinates">
      {["Across", "Up"].map((name, axis) => (
        <span key={name}>
          {name}{" "}
          <NumberBox
            label={`Coordinate ${name.toLowerCase()}`}
            value={coordinates[axis] + 1}
            limits={[1, size.value]}
            whole
            onChange={(place) => choose(axis, place - 1)}
          />
        </span>
      ))}
    </span>
  );
}

function Plane({ children }: { children: ComponentChildren }) {
  const { choices, editable, releaseStart, sliceNote, slicePlot } = useFigure(functionOf, sliceOf);
  return (
    <section class="slice" aria-label="Loss landscape">
      <Landscape of={slicePlot}>
        {editable.value && choices.value.anchor && (
          <p class="plot-note held">
            <button type="button" onClick={releaseStart}>
              <Undo2 /> Reset the start
            </button>
          </p>
        )}
        {children}
      </Landscape>
      <p class="small-print">
        <Coordinates /> {sliceNote}
      </p>
    </section>
  );
}

function Modes() {
  const { functionInfo, hasTheory, modeCharts, modeKey, runs, shownRuns } = useFigure(functionOf, sidesOf);
  return (
    <>
      <strong>The error along each {functionInfo.value?.modes?.[0]}</strong>
      <p class="mode-key">
        {modeKey().map(({ text, color }) => <span key={color} style={{ "--ink-of": color }}>{text}</span>)}
        {hasTheory.value && <span class="theory">theory’s rate</span>}
      </p>
      <div class="mode-charts">
        {shownRuns.value.slice(0, modeCharts.length).map((index, place) => (
          <div key={place}>
            <p>
              <RunMarker run={runs.value[index]} /> <Words text={runs.value[index].label} />
            </p>
            <Chart drawing={modeCharts[place]} />
          </div>
        ))}
      </div>
    </>
  );
}

function Side() {
  const { side, sideDrawings: { value: [drawing] } } = useFigure(functionOf, sidesOf);
  if (!side.value || !drawing) return null;
  return (
    <section class="side-view" aria-label={SIDES[side.value]}>
      {side.value === "modes" ? <Modes /> : (
        <>
          <strong>{drawing.label()}</strong>
          <Plot key={side.value} drawing={drawing} />
        </>
      )}
    </section>
  );
}

export function ManyViews({ children }: { children?: ComponentChildren }) {
  const { showsPlane, whyRecorded } = useFigure(functionOf);
  return (
    <div class="many-views">
      {showsPlane.value && <Plane>{children}</Plane>}
      <Side />
      {whyRecorded.value && <p class="chart-note" data-testid="why-recorded">{whyRecorded}</p>}
    </div>
  );
}
