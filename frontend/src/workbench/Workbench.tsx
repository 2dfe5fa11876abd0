/** The layout that every kind of problem shares, in the app and in embeds. */

import type { ComponentChildren } from "preact";
import { Segmented } from "../controls/Segmented.tsx";
import { useFigure } from "../state/context.ts";
import { Playback } from "./Playback.tsx";
import type { Outcome } from "./RunCard.tsx";
import { RunList } from "./RunList.tsx";
import { SceneSettings } from "./SceneSettings.tsx";
import { Slot } from "./Slot.tsx";

/** The parts that `shows` is asked about here. `option:NAME` shows one option by itself. */
export const WORKBENCH_PARTS = {
  view: "2D/3D and zoom",
  timeline: "Playback",
  runs: "Results",
  sliders: "Main sliders",
  options: "All run options",
  settings: "Steps and noise",
  chart: "Chart",
};

interface Props {
  toolbar: ComponentChildren;
  /** The problem's own controls, above the runs. */
  about: ComponentChildren;
  settings?: ComponentChildren;
  /** Null if it is among the plots. */
  chart: ComponentChildren;
  outcome: Outcome;
  /** False if no plot on show has a 3D view. */
  hasLandscape?: boolean;
  /** The plots. */
  children: ComponentChildren;
}

function ModeSwitch() {
  const { setView, view } = useFigure();
  return (
    <Segmented
      label="View"
      choices={{ "2d": "2D", "3d": "3D" }}
      value={view.value.mode}
      onChange={(mode) => setView({ mode })}
    />
  );
}

export function Workbench({ toolbar, about, settings, chart, outcome, hasLandscape = true, children }: Props) {
  const { described, has3d, shows } = useFigure();
  const showsRuns = ["runs", "sliders", "options"].some(shows) ||
    described.value.runs.some(({ options }) => options.some(({ name }) => shows(`option:${name}`)));
  return (
    <div class="workbench">
      <div class="stage">
        <div class="toolbar">
          {toolbar}
          <Slot name="toolbar" />
          {shows("view") && hasLandscape && has3d && <ModeSwitch />}
        </div>
        <div class="plots">
          {children}
          <Slot name="dock" />
        </div>
        {shows("timeline") && <Playback />}
      </div>
      <div class="sidebar">
        <div class="controls">
          {about}
          {showsRuns && <RunList outcome={outcome} />}
          <SceneSettings>{settings}</SceneSettings>
          <Slot name="sidebar" />
        </div>
        {shows("chart") && chart && <section class="charts" aria-label="Chart">{chart}</section>}
      </div>
    </div>
  );
}
