import { computed, signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import type { Point } from "../../../geometry.ts";
import { type Frame, pointUnder } from "../../../plots/frame.ts";
import type { Gestures } from "../../../plots/gestures.ts";
import { Plot } from "../../../plots/Plot.tsx";
import { placed, StartHandle } from "../../../plots/StartHandle.tsx";
import { panned, zoomed } from "../../../plots/window.ts";
import { ZoomTools } from "../../../plots/ZoomTools.tsx";
import { perFigure, useFigure } from "../../../state/context.ts";
import { surfacePlaneOf } from "../../../workbench/surfacePlane.ts";
import { mapsOf } from "../state.ts";
import { MapStatus, SharesInWords } from "../Status.tsx";
import { basinDrawingOf, markedOn } from "./drawing.ts";
import { nearestPanel, type Panelled } from "./panels.ts";
import { basinResultsOf } from "./results.ts";

function startUnder(frame: Frame, at: Point): Point | null {
  const panel = nearestPanel(frame, at);
  const point = pointUnder(panel, at);
  return point && placed(panel, point);
}

const basinGesturesOf = perFigure((figure) => {
  const { commit, editView, view } = figure;
  const { mapWindow, pointed } = basinResultsOf(figure);
  const { surfacePlane } = surfacePlaneOf(figure);
  const frame = signal<Frame | null>(null);
  const moved = computed(() => view.value.window !== null);

  const zoom = (panel: Frame, factor: number, at?: Point) =>
    editView({ window: zoomed(mapWindow.value, panel, factor, at) });

  const gestures: Gestures = {
    kind: "plane",
    tap(frame, at) {
      const start = startUnder(frame, at);
      if (!start) return;
      pointed.value = null;
      surfacePlane.moveStart(start);
      commit();
    },
    drag: (frame, at, from) => editView({ window: panned(mapWindow.value, frame, at, from) }),
    zoom(frame, at, factor) {
      pointed.value = null;
      zoom(nearestPanel(frame, at), factor, at);
    },
    release: commit,
    hover: (frame, at) => pointed.value = at && startUnder(frame, at),
  };
  return { frame, gestures, moved, zoom };
});

function Handle({ place, label }: { place: number; label: string }) {
  const { frame, surfacePlane } = useFigure(basinGesturesOf, surfacePlaneOf);
  const panel = useMemo(() => computed(() => (frame.value as Panelled | null)?.panels[place] ?? null), [place]);
  const other = place > 0 && { name: `Start, on the map of ${label},`, testId: `start-handle-${place}` };
  return <StartHandle frame={panel} at={surfacePlane.start} move={surfacePlane.moveStart} {...other} />;
}

function Shares() {
  const { basinsOf, mapWindow, shownRuns } = useFigure(mapsOf, basinResultsOf);
  return (
    <SharesInWords
      of={shownRuns.value.flatMap(({ run, index }) => {
        const basins = basinsOf(index);
        return basins ? [{ run, ...basins, marked: markedOn(basins, mapWindow.value) }] : [];
      })}
    />
  );
}

export function BasinPanels({ children }: { children?: ComponentChildren }) {
  const { basinDrawing, basinMaps, pointed, setView } = useFigure(basinResultsOf, basinDrawingOf);
  const { frame, gestures, moved, shownRuns, zoom } = useFigure(basinGesturesOf, mapsOf);
  useEffect(() => () => pointed.value = null, []);
  return (
    <Plot {...{ drawing: basinDrawing, gestures, frame }} class="landscape basins">
      {shownRuns.value.map(({ run }, place) => <Handle key={place} place={place} label={run.label} />)}
      <ZoomTools
        zoom={(factor) => frame.value && zoom(frame.value, factor)}
        reset={moved.value ? () => setView({ window: null }) : null}
      />
      <MapStatus of={basinMaps} />
      <Shares />
      {children}
    </Plot>
  );
}
