/** The main plot in one dimension: a curve, with a ball for each run. */

import { batch, computed, signal, useSignal, useSignalEffect } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { formatNumber } from "../../format.ts";
import type { CurveShape, Run } from "../../generated.ts";
import type { Point, Window } from "../../geometry.ts";
import { boxWithin, flatFrame, type Frame, linePoints, pointUnder, type Sheet } from "../../plots/frame.ts";
import type { Gestures } from "../../plots/gestures.ts";
import { textBoxes, toolsRoom } from "../../plots/labels.ts";
import { axisRoom, axisTitles, tooltip } from "../../plots/legend.ts";
import { boxPath, type Mark } from "../../plots/marks.ts";
import { noteBoxes, noteMarks } from "../../plots/notes.ts";
import { AddNote, NoteHandles } from "../../plots/NoteTools.tsx";
import { startMarks, startSign, trailMarks } from "../../plots/paths.ts";
import { type Drawing, Plot } from "../../plots/Plot.tsx";
import { flatLayout } from "../../plots/plotly.ts";
import { placed, StartHandle } from "../../plots/StartHandle.tsx";
import { panned, zoomed } from "../../plots/window.ts";
import { ZoomTools } from "../../plots/ZoomTools.tsx";
import { perFigure, useFigure } from "../../state/context.ts";
import { simpleJob } from "../../state/requests.ts";
import { surfaceOf } from "../../state/surface.ts";
import { runColor } from "../../state/theme.ts";
import { rowAmong, rowAt, tracksOf, valueAt } from "../../state/tracks.ts";
import { addedIn, drawnIn } from "../../workbench/feature.ts";
import { modelMarks, tangentMarks, trailsOf } from "./balls.ts";
import { functionOf } from "./state.ts";

/** The ground beneath the curve, and the curve. Where it has no value, both are left out. */
function groundMarks(frame: Frame, { x, loss }: CurveShape): Mark[] {
  const { box, palette, rem, window: [, [low, high]] } = frame;
  const filled = (value: number) => Number.isNaN(value) ? low : Math.max(low, Math.min(high, value));
  const top = [...x].flatMap((at, node) => frame.project(at, filled(loss[node])));
  const points = [...frame.project(x[0], low), ...top, ...frame.project(x.at(-1)!, low)];
  const marks: Mark[] = [
    { kind: "area", points, color: palette.high, opacity: 0.33 },
    { kind: "line", points: linePoints(frame, x, loss), color: palette.muted, width: rem / 8 },
  ];
  return [{ kind: "group", marks, clip: boxPath(box) }];
}

export const curvePlotOf = perFigure((figure) => {
  const { commit, concealed, edit, editRun, editView, editable, resource, runs, scene, showsFuture, view } = figure;
  const { done, onCurve, surface, surfaceInfo } = surfaceOf(figure);
  const { shownTracks, tracksAreStale } = tracksOf(figure);
  const { trailLook } = functionOf(figure);
  const frame = signal<Frame | null>(null);
  const chosenWindow = computed(() => view.value.window);

  // Any start will do, and any curve stands in for the next.
  const { answer: shape, stale } = resource(simpleJob<CurveShape>("curve", true), () =>
    onCurve.value && {
      scene: { surface: surface.value, start: [0], runs: [] },
      ask: { span: chosenWindow.value?.[0] ?? surface.value.domain[0] },
      subject: "",
    });

  const window = computed((): Window | null =>
    shape.value && onCurve.value
      ? chosenWindow.value ?? [surface.value.domain[0], [...shape.value.heights] as Point]
      : null
  );
  const lossAt = (x: number) => shape.value ? valueAt(shape.value.loss, rowAmong(shape.value.x, x)) : NaN;

  /** On the curve, or at the plot's edge where the curve is out of sight. */
  function onTheCurve(x: number): Point {
    const [low, high] = window.value?.[1] ?? [0, 0];
    const inset = (high - low) / 500;
    return [x, Math.min(high - inset, Math.max(low + inset, Number.isNaN(lossAt(x)) ? low : lossAt(x)))];
  }
  const start = () => onTheCurve(scene.value.start[0]);
  const moveStart = ([x]: Point) => edit(() => ({ start: [x] }));
  const ownStarts = (): { run: Run; at: Point; move(to: Point): void }[] =>
    runs.value.flatMap((run, index) =>
      Array.isArray(run.start) && !run.hidden
        ? [{ run, at: onTheCurve(run.start[0]), move: ([x]: Point) => editRun(index, { start: [x] }) }]
        : []
    );

  const balls = computed(() => concealed.value ? [] : shownTracks.value.filter(({ track }) => track.series.slope));

  /** A ball that is picked up starts where it is put down. One that has company gets a start of its own. */
  function moveBall(index: number, [x]: Point): void {
    if (runs.peek().length > 1 || Array.isArray(runs.peek()[index].start)) editRun(index, { start: [x] });
    else moveStart([x, 0]);
  }

  const added = addedIn(figure);
  const curveDrawing: Drawing = {
    label: () => "The loss curve, with each run's hops on it",
    role: "main",
    stale: computed(() => tracksAreStale.value || stale.value),
    backdrop(sheet: Sheet) {
      if (!window.value) return null;
      const beneath = Math.max(...drawnIn(figure).map((drawn) => drawn.footroom?.() ?? 0));
      const box = boxWithin(sheet, axisRoom(window.value[1]), 0.4 + added.headroom(sheet), 1, 2.6 + beneath);
      const frame = flatFrame(sheet, box, window.value);
      const axis = { showline: true, linecolor: sheet.palette.rule };
      return {
        frame,
        data: [],
        layout: flatLayout(frame, axis, { ...axis, exponentformat: "e" }),
        under: [...groundMarks(frame, shape.value!), ...axisTitles(frame, surfaceInfo.value.coordinates)],
      };
    },
    marks(frame, step) {
      const [sign, { notes }] = [startSign(frame, start()), view.value];
      const [under, over] = [added.under(frame, step), added.over(frame, step)];
      const taken = [...sign.taken, toolsRoom(frame), ...noteBoxes(frame, notes), ...textBoxes([...under, ...over])];
      const [shown, until] = [balls.value.filter(({ index }) => trailLook(index)), done.value ?? step];
      const trails = shown.flatMap(({ index, track }) => trailsOf(frame, trailLook(index)!, track, until));
      return [
        ...under,
        ...shown.flatMap(({ run, track }) => modelMarks(frame, run, track, until)),
        // The slope at the start gives nothing away.
        ...concealed.value ? shownTracks.value.flatMap(({ run, track }) => tangentMarks(frame, run, track, 0)) : [],
        ...sign.marks,
        ...ownStarts().flatMap(({ run, at }) => startMarks(frame, at, runColor(frame.palette, run))),
        ...trailMarks(frame, trails, taken, showsFuture.value),
        ...over,
        ...noteMarks(frame, notes),
        ...added.legend(frame, step),
      ];
    },
    readout(frame, at) {
      const [x] = frame.locate(...at)!;
      return tooltip(frame, at, [{ name: `loss ${formatNumber(lossAt(x), 4)} at ${formatNumber(x, 4)}` }]);
    },
  };

  const zoom = (frame: Frame, factor: number, at?: Point) =>
    editView({ window: zoomed(window.peek()!, frame, factor, at) });
  const gestures: Gestures = {
    kind: "plane",
    tap(frame, at) {
      const point = pointUnder(frame, at);
      if (point && editable.value) batch(() => (moveStart(placed(frame, point)), commit()));
    },
    drag: (frame, at, from) => editView({ window: panned(window.peek()!, frame, at, from) }),
    zoom: (frame, at, factor) => zoom(frame, factor, at),
    release: commit,
  };
  return {
    balls,
    chosenWindow,
    curveDrawing,
    frame,
    gestures,
    moveBall,
    moveStart,
    onTheCurve,
    ownStarts,
    start,
    zoom,
  };
});

function Balls() {
  const { balls, frame, inGesture, liveRuns, moveBall, onTheCurve, position, runs } = useFigure(curvePlotOf);
  const held = useSignal<{ index: number; x: number } | null>(null);
  useSignalEffect(() => void (inGesture.value || (held.value = null)));
  return (
    <>
      {balls.value.filter(({ index }) => liveRuns.value.has(index)).map(({ index, track }) => {
        const row = rowAt(track, position.value);
        const rolling: Point = [valueAt(track.series.x, row), valueAt(track.series.loss, row)];
        return (
          <StartHandle
            key={runs.value[index].slot}
            frame={frame}
            at={() => held.value?.index === index ? onTheCurve(held.value.x) : rolling}
            move={(to) => batch(() => (moveBall(index, to), held.value = { index, x: to[0] }))}
            testId="ball"
            pointerOnly
          />
        );
      })}
    </>
  );
}

function Starts() {
  const { editable, frame, isLocked, moveStart, ownStarts, start } = useFigure(curvePlotOf);
  if (!editable.value) return null;
  return (
    <>
      {!isLocked("start") && <Balls />}
      <StartHandle
        frame={frame}
        at={start}
        move={moveStart}
        isLocked={isLocked("start")}
        place={formatNumber(start()[0], 4)}
      />
      {ownStarts().map(({ run, at, move }) => (
        <StartHandle
          key={run.slot}
          {...{ frame, move }}
          at={() => at}
          place={formatNumber(at[0], 4)}
          name={`Start of ${run.label}`}
          testId="own-start"
          isLocked={isLocked("start")}
        />
      ))}
    </>
  );
}

export function CurvePlot({ children }: { children?: ComponentChildren }) {
  const { chosenWindow, curveDrawing, frame, gestures, setView, zoom } = useFigure(curvePlotOf);
  return (
    <Plot {...{ gestures, frame }} drawing={curveDrawing} class="landscape">
      <NoteHandles frame={frame} />
      <Starts />
      <ZoomTools
        zoom={(factor) => frame.value && zoom(frame.value, factor)}
        reset={chosenWindow.value && (() => setView({ window: null }))}
      >
        <AddNote frame={frame} />
      </ZoomTools>
      {children}
    </Plot>
  );
}
