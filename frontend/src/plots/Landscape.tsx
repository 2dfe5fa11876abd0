/** The main plot: a loss over a plane, as contours or in 3D, with the start and the paths on it. */

import { batch, computed, type ReadonlySignal, type Signal, signal, useComputed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Select } from "../controls/Select.tsx";
import { formatNumber, formatPoint } from "../format.ts";
import type { Grid, Run } from "../generated.ts";
import type { Point, Window } from "../geometry.ts";
import { useFigure } from "../state/context.ts";
import { steady } from "../state/derived.ts";
import type { Figure } from "../state/figure.ts";
import { runColor } from "../state/theme.ts";
import { DEFAULT_EYE, orbited } from "./camera.ts";
import { contourBackdrop, contourBox, nearestNode } from "./contours.ts";
import { filling, flatFrame, type Frame, isLopsided, pointUnder, shapedLike, type Sheet, span } from "./frame.ts";
import type { Gestures } from "./gestures.ts";
import { clearValues, textBoxes } from "./labels.ts";
import { canBeLog, type Heights, heightsFor } from "./heights.ts";
import { STRETCHED, tooltip } from "./legend.ts";
import { boxPath, type Mark } from "./marks.ts";
import { noteBoxes, noteMarks } from "./notes.ts";
import { AddNote, NoteHandles } from "./NoteTools.tsx";
import { startMarks, startSign, type Trail, trailMarks } from "./paths.ts";
import { type Drawing, Plot } from "./Plot.tsx";
import { placed, StartHandle } from "./StartHandle.tsx";
import { backdrop3d, hasWebGL } from "./surface3d.ts";
import { panned, zoomed } from "./window.ts";
import { ZoomTools } from "./ZoomTools.tsx";

/** Extra marks on the landscape. */
export type Layer = (frame: Frame, step: number) => Mark[];

/** What a landscape shows. The functions may read signals. */
export interface LossPlane {
  grid: ReadonlySignal<Grid | null>;
  /** Receives the window that the grid should cover. Without it, the plot takes the shape of the domain. */
  gridWindow?: Signal<Window | null>;
  /** Receives about the plot's width over its height, which the domain should take. Null in 3D. */
  shape?: Signal<number | null>;
  domain(): Window;
  /** True while it shows directions, for which even a lopsided domain gets equal scales. */
  showsAngles?(): boolean;
  axes(): [string, string];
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
  /** Marks above the plot, and the rem that they need. */
  legend?: Layer;
  headroom?(sheet: Sheet): number;
}

export const UNIT_WINDOW: Window = [[-1, 1], [-1, 1]];

export function createLandscape(figure: Figure, plane: LossPlane) {
  const { commit, concealed, editView, editable, showsFuture, view, watch } = figure;
  const [room, frame] = [signal<Sheet | null>(null), signal<Frame | null>(null)];
  const wants3d = computed(() => view.value.mode === "3d");
  const is3d = computed(() => wants3d.value && hasWebGL());
  const [domain, axes] = [steady(plane.domain), steady(plane.axes)];
  const [chosenWindow, chosenEye] = [steady(() => view.value.window), steady(() => view.value.eye)];
  const eye = () => chosenEye.value ?? DEFAULT_EYE;
  const canMoveStart = computed(() => editable.value && plane.canMoveStart());

  const chosenHeights = computed(() => view.value.heights);
  const heights = computed(() => plane.grid.value && heightsFor(plane.grid.value, chosenHeights.value));
  const bareWindow = () => chosenWindow.value ?? domain.value;
  const stretches = computed(() =>
    !!plane.gridWindow && isLopsided(domain.value) && isLopsided(bareWindow()) && !plane.showsAngles?.()
  );
  const headroom = (sheet: Sheet) => plane.headroom?.(sheet) ?? 0;

  function flatOn({ width, height, rem, palette, hasTools }: Sheet): Frame {
    const sheet = { width, height, rem, palette, hasTools };
    const window = bareWindow();
    const box = contourBox(sheet, window, headroom(sheet));
    if (!plane.gridWindow) return flatFrame(sheet, shapedLike(window, box), window);
    return flatFrame(sheet, box, stretches.value ? window : filling(window, box));
  }
  const windowOn = (sheet: Sheet): Window => is3d.value ? bareWindow() : flatOn(sheet).window;
  watch(() => void (room.value && plane.gridWindow && (plane.gridWindow.value = windowOn(room.value))));
  watch(() => {
    if (!room.value || !plane.shape) return;
    const { width, height } = contourBox(room.value, UNIT_WINDOW, headroom(room.value));
    // In steps of 5%, since a small change of size is not worth a new grid.
    const steps = Math.round(Math.log(width / height) / Math.log(1.05));
    plane.shape.value = is3d.value || !Number.isFinite(steps) ? null : +(1.05 ** steps).toPrecision(3);
  });

  const drawing: Drawing = {
    label: () => "The loss surface, with each run's path on it",
    role: "main",
    room,
    stale: plane.stale,
    backdrop(sheet) {
      const [grid, [across, up]] = [plane.grid.value, axes.value];
      const named = (isStretched: boolean): [string, string] => [across + (isStretched ? STRETCHED : ""), up];
      if (!is3d.value) return contourBackdrop(flatOn(sheet), grid, named(stretches.value));
      if (!grid) return null;
      const isSquared = isLopsided(grid.window);
      const shape = isSquared ? 1 : span(grid.window[0]) / span(grid.window[1]);
      const look = { eye: eye(), heights: heights.value!, shape, names: named(isSquared), headroom: headroom(sheet) };
      return backdrop3d(sheet, grid, look);
    },
    marks(frame, step) {
      const start = startSign(frame, plane.start());
      const [under, over] = [plane.under, plane.over].map((layer) => layer?.(frame, step) ?? []);
      const taken = [start.taken, noteBoxes(frame, view.value.notes), textBoxes(under), textBoxes(over)].flat();
      const drawn = [
        ...under,
        ...concealed.value ? [] : trailMarks(frame, plane.trails(step), taken, showsFuture.value),
        ...start.marks,
        ...plane.ownStarts?.().flatMap(({ run, at }) => startMarks(frame, at, runColor(frame.palette, run))) ?? [],
        ...over,
        ...noteMarks(frame, view.value.notes),
      ];
      const marks = [...clearValues(frame, [...taken, ...textBoxes(drawn)]), ...drawn];
      // A 3D view that is zoomed in reaches past its box.
      const clip = frame.flat ? undefined : boxPath(frame.box);
      return [{ kind: "group", marks, clip }, ...plane.legend?.(frame, step) ?? []];
    },
    readout(frame, at) {
      const node = plane.grid.value && nearestNode(plane.grid.value, frame.locate(...at)!);
      if (!node) return [];
      const name = `loss ${formatNumber(node.loss, 4)} at ${formatPoint(...node.at, span(frame.window[0]))}`;
      return tooltip(frame, at, [{ name }]);
    },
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
  };

  const moved = computed(() => chosenWindow.value !== null || (is3d.value && chosenEye.value !== null));
  const lacksWebGL = computed(() => wants3d.value && !is3d.value);
  return { plane, drawing, gestures, frame, zoom, canMoveStart, moved, lacksWebGL, is3d, heights };
}

function HeightsChoice({ of: { plane, heights } }: { of: ReturnType<typeof createLandscape> }) {
  const { setView } = useFigure();
  const hasLog = useComputed(() => !!plane.grid.value && canBeLog(plane.grid.value));
  const choices = {
    linear: "Linear heights",
    ...hasLog.value && { log: "Log heights" },
    compressed: "Compressed heights",
  };
  return heights.value && (
    <div class="heights">
      <Select
        label="Heights"
        choices={choices as Record<Heights, string>}
        value={heights.value}
        onChange={(heights) => setView({ heights })}
      />
    </div>
  );
}

export function Landscape({ of, children }: { of: ReturnType<typeof createLandscape>; children?: ComponentChildren }) {
  const { isLocked, setView, shows } = useFigure();
  const { plane, drawing, gestures, frame, zoom, canMoveStart, moved, lacksWebGL } = of;
  const reset = () => setView({ window: null, eye: null });
  return (
    <Plot {...{ drawing, gestures, frame }} class="landscape">
      <NoteHandles frame={frame} />
      {canMoveStart.value && (
        <StartHandle frame={frame} at={plane.start} move={plane.moveStart} isLocked={isLocked("start")} />
      )}
      {canMoveStart.value &&
        plane.ownStarts?.().map(({ run, at, move }) => (
          <StartHandle
            key={run.slot}
            {...{ frame, move }}
            at={() => at}
            name={`Start of ${run.label}`}
            testId="own-start"
            isLocked={isLocked("start")}
          />
        ))}
      <ZoomTools zoom={(factor) => frame.value && zoom(frame.value, factor)} reset={moved.value ? reset : null}>
        <AddNote frame={frame} />
      </ZoomTools>
      {of.is3d.value && shows("view") && <HeightsChoice of={of} />}
      {lacksWebGL.value && <p class="plot-note">3D needs WebGL, which is off in this browser.</p>}
      {children}
    </Plot>
  );
}
