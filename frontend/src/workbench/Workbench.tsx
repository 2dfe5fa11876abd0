/** The layout that every kind of problem shares, in the app and in embeds. */

import { useComputed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useFolds } from "../controls/folds.ts";
import { Segmented } from "../controls/Segmented.tsx";
import { useFigure } from "../state/context.ts";
import type { PartTitles } from "./feature.ts";
import { Playback } from "./Playback.tsx";
import { presentingOf } from "./presenting.ts";
import type { Outcome } from "./RunCard.tsx";
import { RunList } from "./RunList.tsx";
import { namesRunOption, SceneSettings } from "./SceneSettings.tsx";
import { Slot } from "./Slot.tsx";

/** The parts that `shows` is asked about here. `option:NAME` shows one option by itself. */
export const WORKBENCH_PARTS = {
  view: "2D/3D and zoom",
  notes: "Note tool",
  timeline: "Playback",
  runs: "Results",
  sliders: "Main sliders",
  options: "All run options",
  settings: "Steps and noise",
  chart: "Chart",
} satisfies PartTitles;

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

const KeyHint = () => (
  <div class="key-hint" role="status">
    <p>Space plays · ← → step · 1–9 hide a run · S sliders · + − size · Esc ends</p>
  </div>
);

/** What a sidebar gives up, in order, to have all of itself in view. styles/fitting.css says how each looks. */
const FOLDS = ["tight", "tight chart", "tight chart small", "tight chart small columns"];

const scrolls = (element: Element) => element.scrollHeight > element.clientHeight + 1;

function sidebarFits(workbench: HTMLElement): boolean | null {
  // What the reader unfolds may scroll, and moves nothing else.
  if (workbench.querySelector(".unfolded, details[open], .race-statement")) return null;
  return ![...workbench.querySelectorAll(".sidebar, .controls")].some(scrolls);
}

function Toolbar({ children }: { children: ComponentChildren }) {
  const root = useFolds(["wrapped"], ":scope > *, .formula", (bar) => bar.scrollWidth <= bar.clientWidth + 1);
  return <div ref={root} class="toolbar">{children}</div>;
}

export function Workbench({ toolbar, about, settings, chart, outcome, hasLandscape = true, children }: Props) {
  const { described, embed, has3d, pager, presenting, resultsOnly, shows, view } = useFigure(presentingOf);
  // The app's own sidebar is for working in, and scrolls.
  const root = useFolds(embed.value || presenting.value ? FOLDS : [], ".controls > *", sidebarFits);
  // Under Predict first there is nothing to see until Play. A series of figures has its own button for that.
  const showsPlayback = useComputed(() => shows("timeline") || (view.value.conceal && !pager)).value;
  const figure = useFigure();
  const showsRuns = ["runs", "sliders", "options"].some(shows) ||
    described.value.runs.some(({ options }) => options.some((option) => namesRunOption(figure, option)));
  const showsChart = shows("chart") && chart;
  const kinds = ["workbench", resultsOnly.value && "results-only", showsChart && "with-chart"];
  return (
    <div ref={root} class={kinds.filter(Boolean).join(" ")}>
      <div class="stage">
        <Toolbar>
          {toolbar}
          <Slot name="toolbar" />
          {shows("view") && hasLandscape && has3d && <ModeSwitch />}
        </Toolbar>
        <div class="plots">
          {children}
          <Slot name="dock" />
        </div>
        {presenting.value && <KeyHint />}
        {showsPlayback && <Playback />}
      </div>
      <div class="sidebar">
        <div class="controls">
          {about}
          {showsRuns && <RunList outcome={outcome} />}
          <SceneSettings>{settings}</SceneSettings>
          <Slot name="sidebar" />
        </div>
        {showsChart && <section class="charts" aria-label="Chart">{chart}</section>}
      </div>
    </div>
  );
}
