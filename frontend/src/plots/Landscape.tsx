/** The main plot: a loss over a plane, as contours or in 3D, with the start and the paths on it. */

import { batch, computed, type ReadonlySignal, type Signal, signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import type { Grid, Run } from "../generated.ts";
import type { Point, Window } from "../geometry.ts";
import { useFigure } from "../state/context.ts";
import type { Figure } from "../state/figure.ts";
import { runColor } from "../state/theme.ts";
import { contourBackdrop, contourBox } from "./contours.ts";
import { filling, type Frame, pointUnder, type Sheet } from "./frame.ts";
import type { Gestures } from "./gestures.ts";
import { axisNames, lossKey } from "./legend.ts";
import type { Mark } from "./marks.ts";
import { noteMarks } from "./notes.ts";
import { AddNote, NoteHandles } from "./NoteTools.tsx";
import { startMarks, type Trail, trailMarks } from "./paths.ts";
import { type Drawing, Plot } from "./Plot.tsx";
import { placed, StartHandle } from "./StartHandle.tsx";
import { backdrop3d, DEFAULT_EYE, hasWebGL, orbited } from "./surface3d.ts";
import { panned, zoomed } from "./window.ts";
import { ZoomTools } from "./ZoomTools.tsx";

/** Extra marks on the landscape. */
export type Layer = (frame: Frame, step: number) => Mark[];

/** What a landscape shows. The functions may read signals. */
export interface LossPlane {
  grid: ReadonlySignal<Grid | null>;
  /** Receives the window that the grid should cover. */
  gridWindow?: Signal<Window | null>;
  domain: ReadonlySignal<Window>;
  /** True if the domain fills the plot as it is, and is not widened to equal scales. */
  stretches?: boolean;
  axes: ReadonlySignal<[string, string]>;
  stale: ReadonlySignal<boolean>;
  start(): Point;
  /** Part of a gesture: it edits, and the landscape commits. */
  moveStart(to: Point): void;
  canMoveStart(): boolean;
  /** Of the runs that begin somewhere else. */
  ownStarts?(): { run: Run; at: Point; move(to: Point): void }[];
  trails(step: number): Trail[];
  under?: Layer;
  over?: Layer;
}

export function createLandscape(figure: Figure, plane: LossPlane) {
  const { commit, concealed, editView, editable, showsFuture, view, watch } = figure;
  const [room, frame] = [signal<Sheet | null>(null), signal<Frame | null>(null)];
  /** The point of the plane that the pointer is over. */
  const hovered = signal<Point | null>(null);
  const wants3d = computed(() => view.value.mode === "3d");
  const is3d = computed(() => wants3d.value && hasWebGL());
  const [chosenWindow, chosenEye] = [computed(() => view.value.window), computed(() => view.value.eye)];
  const eye = () => chosenEye.value ?? DEFAULT_EYE;
  const canMoveStart = computed(() => editable.value && plane.canMoveStart());

  function windowOn(sheet: Sheet): Window {
    const window = chosenWindow.value ?? plane.domain.value;
    return is3d.value || plane.stretches ? window : filling(window, contourBox(sheet));
  }
  watch(() => void (room.value && plane.gridWindow && (plane.gridWindow.value = windowOn(room.value))));

  const drawing: Drawing = {
    label: () => "The loss surface, with each run's path on it",
    role: "main",
    room,
    stale: plane.stale,
    backdrop(sheet) {
      const grid = plane.grid.value;
      if (!is3d.value) return contourBackdrop(sheet, windowOn(sheet), grid);
      return grid && backdrop3d(sheet, grid, eye(), plane.axes.value);
    },
    marks: (frame, step) => [
      ...plane.under?.(frame, step) ?? [],
      ...axisNames(frame, plane.axes.value),
      ...plane.grid.value ? lossKey(frame, plane.grid.value, hovered.value) : [],
      ...concealed.value ? [] : trailMarks(frame, plane.trails(step), plane.start(), showsFuture.value),
      ...startMarks(frame, plane.start()),
      ...plane.ownStarts?.().flatMap(({ run, at }) => startMarks(frame, at, runColor(frame.palette, run))) ?? [],
      ...plane.over?.(frame, step) ?? [],
      ...noteMarks(frame, view.value.notes),
    ],
  };

  function zoom(frame: Frame, factor: number, at?: Point): void {
    if (is3d.value) editView({ eye: orbited(eye(), 0, 0, factor ** 0.4) });
    else editView({ window: zoomed(windowOn(frame), frame, factor, at) });
  }

  const gestures: Gestures = {
    kind: "plane",
    tap(frame, at) {
      const point = pointUnder(frame, at);
      if (point && canMoveStart.value) batch(() => (plane.moveStart(placed(frame, point)), commit()));
    },
    drag(frame, at, from) {
      if (is3d.value) editView({ eye: orbited(eye(), at[0] - from[0], at[1] - from[1]) });
      else editView({ window: panned(windowOn(frame), frame, at, from) });
    },
    zoom: (frame, at, factor) => zoom(frame, factor, at),
    release: commit,
    hover: (frame, at) => hovered.value = pointUnder(frame, at),
  };

  const moved = computed(() => chosenWindow.value !== null || (is3d.value && chosenEye.value !== null));
  const lacksWebGL = computed(() => wants3d.value && !is3d.value);
  return { plane, drawing, gestures, frame, zoom, canMoveStart, moved, lacksWebGL };
}

export function Landscape({ of, children }: { of: ReturnType<typeof createLandscape>; children?: ComponentChildren }) {
  const { setView } = useFigure();
  const { plane, drawing, gestures, frame, zoom, canMoveStart, moved, lacksWebGL } = of;
  const reset = () => setView({ window: null, eye: null });
  return (
    <Plot {...{ drawing, gestures, frame }} class="landscape">
      <NoteHandles frame={frame} />
      {canMoveStart.value && <StartHandle frame={frame} at={plane.start} move={plane.moveStart} />}
      {canMoveStart.value &&
        plane.ownStarts?.().map(({ run, at, move }) => (
          <StartHandle
            key={run.slot}
            {...{ frame, move }}
            at={() => at}
            name={`Start of ${run.label}`}
            testId="own-start"
          />
        ))}
      <ZoomTools zoom={(factor) => frame.value && zoom(frame.value, factor)} reset={moved.value ? reset : null}>
        <AddNote frame={frame} />
      </ZoomTools>
      {lacksWebGL.value && <p class="plot-note">3D needs WebGL, which is off in this browser.</p>}
      {children}
    </Plot>
  );
}
