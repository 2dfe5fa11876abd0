/** The hyperparameter map beside the plot, with its choices. */

import { computed, signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Segmented } from "../../../controls/Segmented.tsx";
import { Select } from "../../../controls/Select.tsx";
import type { Point, Window } from "../../../geometry.ts";
import { type Frame, pointUnder, span } from "../../../plots/frame.ts";
import type { Gestures } from "../../../plots/gestures.ts";
import { Plot } from "../../../plots/Plot.tsx";
import { StartHandle } from "../../../plots/StartHandle.tsx";
import { panned, zoomed } from "../../../plots/window.ts";
import { ZoomTools } from "../../../plots/ZoomTools.tsx";
import { perFigure, useFigure } from "../../../state/context.ts";
import { runChoices } from "../../../workbench/RunLook.tsx";
import { mapsOf } from "../state.ts";
import { MapStatus } from "../Status.tsx";
import { mapAxesOf, wholeAxis } from "./axes.ts";
import { hyperDrawingOf } from "./drawing.ts";
import { hypermapOf } from "./results.ts";

function Handle() {
  const { about, editable, frame, isFixed, moveSetting, settingOf } = useFigure(hypermapOf, hyperGesturesOf, mapAxesOf);
  const { handlePlace } = useFigure(hyperDrawingOf);
  if (!about.value || !frame.value || !editable.value) return null;
  const place = about.value.axes.map(({ label, option }) => `${label} ${settingOf(option)}`).join(", ");
  const at = () => handlePlace(frame.value!);
  return (
    <StartHandle
      {...{ frame, at, place }}
      move={moveSetting}
      isLocked={about.value.axes.every(isFixed)}
      name="Setting"
      testId="setting-handle"
    />
  );
}

const hyperGesturesOf = perFigure((figure) => {
  const { commit, described, editRun, editable, isLocked } = figure;
  const { about } = hypermapOf(figure);
  const { axes, editStretches, runIndex, settingOf, valueNear } = mapAxesOf(figure);
  const { recorded, setMaps } = mapsOf(figure);
  const { handlePlace, pointed, stretches } = hyperDrawingOf(figure);
  const frame = signal<Frame | null>(null);

  const isFixed = ({ option }: { option: string }) =>
    isLocked(option, described.value.runs[runIndex.value]?.options.find(({ name }) => name === option)?.group);

  function moveSetting(to: Point, arrow?: Point): void {
    const { window, box } = frame.peek()!;
    const values = about.peek()!.axes.flatMap((axis, index) => {
      // With one option locked, it slides along the other.
      if ((arrow && !arrow[index]) || (isFixed(axis) && !about.peek()!.axes.every(isFixed))) return [];
      const pixel = span(window[index]) / (index ? box.height : box.width);
      const value = valueNear(axis, to[index], pixel / 2);
      if (!axis.whole) return [[axis.option, value]];
      // A key's stride may be less than the way to the next whole number.
      const next = settingOf(axis.option) + (arrow?.[index] ?? 0);
      const stuck = Math.round(value) === settingOf(axis.option) && next >= axis.range[0] && next <= axis.range[1];
      return [[axis.option, stuck ? next : Math.round(value)]];
    });
    editRun(runIndex.peek(), Object.fromEntries(values));
  }

  function changeView(change: (window: Window) => Window): void {
    const map = about.peek();
    if (!map || recorded.peek()) return;
    editStretches(map.axes, change([...stretches(map), [0, 1]].slice(0, 2) as Window));
  }

  const gestures: Gestures = {
    kind: "plane",
    tap(frame, at) {
      const place = pointUnder(frame, at);
      if (!place || !about.peek() || !editable.peek()) return;
      moveSetting(place);
      commit();
    },
    drag: (frame, at, from) => changeView((window) => panned(window, frame, at, from)),
    // A recording cannot be zoomed, so the wheel scrolls past it.
    get zoom(): Gestures["zoom"] {
      if (recorded.peek()) return undefined;
      return (frame, at, factor) => changeView((window) => zoomed(window, frame, factor, at));
    },
    release: commit,
    hover: (frame, at) => pointed.value = pointUnder(frame, at),
  };

  /** The buttons close in on the present setting, which is what a reader wants to see better. */
  function zoomBy(factor: number): void {
    const shown = frame.peek();
    if (!shown || !about.peek()) return;
    changeView((window) => zoomed(window, shown, factor, shown.project(...handlePlace(shown))));
  }

  const moved = computed(() => axes.value.some(({ range }) => range));
  const reset = () => setMaps({ axes: axes.peek().map(({ option }) => wholeAxis(option)) });

  /** Choosing the other axis's option swaps the two. */
  function chooseAxis(index: number, option: string): void {
    const next = [...axes.peek()];
    const [other, own] = [next[1 - index], next[index]];
    if (other?.option === option) next.splice(0, 2, ...index ? [own, other] : [other, own]);
    else next[index] = wholeAxis(option);
    setMaps({ axes: next.filter((axis) => axis?.option) });
  }
  return { chooseAxis, frame, gestures, isFixed, moveSetting, moved, reset, zoomBy };
});

function Choices() {
  const { axes, options, recorded, runIndex, liveRuns, setMaps } = useFigure(mapAxesOf, mapsOf);
  const { chooseAxis, coloring, colorings } = useFigure(hyperDrawingOf, hyperGesturesOf);
  const names = Object.fromEntries(options.value.map(({ name, label }) => [name, label]));
  const [x, y] = axes.value.map(({ option }) => option);
  const { [x]: _, ...others } = names;
  return (
    <div class="map-choices">
      {!recorded.value && (
        <Select
          label="Mapped run"
          choices={runChoices(liveRuns.value)}
          value={String(runIndex.value)}
          onChange={(run) => setMaps({ run: +run, axes: [] })}
        />
      )}
      <Segmented
        label="Colouring"
        choices={colorings.value as Record<typeof coloring.value, string>}
        value={coloring.value}
        onChange={(color) => setMaps({ color })}
      />
      {!recorded.value && (
        <span>
          <Select label="Horizontal axis" choices={names} value={x} onChange={(name) => chooseAxis(0, name)} />
          ×
          <Select
            label="Vertical axis"
            choices={{ "": "nothing", ...y ? names : others }}
            value={y ?? ""}
            onChange={(name) => chooseAxis(1, name)}
          />
        </span>
      )}
    </div>
  );
}

export function HyperDock() {
  const { hyperDrawing, pointed, shows } = useFigure(hyperDrawingOf);
  const { frame, gestures, hypermap, moved, recorded, reset, zoomBy } = useFigure(hyperGesturesOf, mapsOf, hypermapOf);
  const { about } = useFigure(hypermapOf);
  useEffect(() => () => pointed.value = null, []);
  return (
    <section class="map-dock" aria-label="Hyperparameter map">
      {shows("maps") && <Choices />}
      <Plot {...{ drawing: hyperDrawing, gestures, frame }} class={about.value ? "hypermap" : "hypermap unanswered"}>
        <Handle />
        {!recorded.value && <ZoomTools zoom={zoomBy} reset={moved.value ? reset : null} of=" on the map" />}
        <MapStatus of={hypermap} />
      </Plot>
    </section>
  );
}
