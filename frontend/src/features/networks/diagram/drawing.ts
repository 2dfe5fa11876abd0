/** The diagram of one run, or of all side by side, at the step on show. */

import { computed, signal } from "@preact/signals";
import type { Diagram, DiagramView } from "../../../generated.ts";
import type { Point } from "../../../geometry.ts";
import { sameJson } from "../../../json.ts";
import { bestGrid, type Frame } from "../../../plots/frame.ts";
import type { Box, Mark } from "../../../plots/marks.ts";
import { memoized } from "../../../plots/memo.ts";
import { textWidth } from "../../../plots/paint.ts";
import { nameMarks } from "../../../plots/paths.ts";
import type { Drawing } from "../../../plots/Plot.tsx";
import { blankBackdrop } from "../../../plots/plotly.ts";
import { perFigure } from "../../../state/context.ts";
import { flowed } from "../key.ts";
import { networkPartsOf } from "../parts.ts";
import { frameAt, perRunJob, withMessages } from "../results.ts";
import { networkOf } from "../scene.ts";
import { note } from "./functions.ts";
import { holds, linkNear, tileOf, unitsOf } from "./geometry.ts";
import { entriesOf, scaleOf } from "./key.ts";
import { type Panel, panelMarks, placed, type Target } from "./panel.ts";
import { QUANTITIES, Reading } from "./reading.ts";

/** In rem. */
const [TITLE, KEY_LINE, GAP, REACH] = [1.4, 1.3, 1.5, 0.4];
/** The key's length at its longest. Its room must not change during playback, when units die. */
const KEY_LENGTH = 52;
const keyRoom = ({ box, rem }: Frame) => KEY_LINE * rem * Math.min(3, Math.ceil(KEY_LENGTH * rem / box.width));

const readingOf = memoized((diagram: Diagram, frame: number) => new Reading(diagram, frame));

/** Equal rooms, each as near as can be to a diagram's best shape. */
function roomsIn(box: Box, count: number, gap: number): Box[] {
  const { columns, width, height } = bestGrid(count, (columns, rows) => {
    const [width, height] = [(box.width + gap) / columns - gap, box.height / rows];
    return { width, height, size: Math.min(width / 1.25, height) };
  });
  return Array.from({ length: count }, (_, place) => ({
    left: box.left + place % columns * (width + gap),
    top: box.top + Math.floor(place / columns) * height,
    width,
    height,
  }));
}

export function targetIn({ layout, reading }: Panel, at: Point, rem: number): Target | undefined {
  if (!reading) return;
  const unit = unitsOf(layout).find((unit) => holds(tileOf(layout, unit), at));
  if (unit) return { unit };
  const place = layout.functions?.findIndex((box) => holds(box, at)) ?? -1;
  if (place === 1 || (place === 0 && reading.last > 1)) return { plot: place ? "loss" : "activation", at };
  const link = linkNear(layout, at, REACH * rem);
  return link && { link };
}

export const diagramOf = perFigure((figure) => {
  const { concealed, inGesture, playing, resource, runs, wholeStep } = figure;
  const { choose, networkInfo, networkView, question } = networkOf(figure);
  const { showsDiagram } = networkPartsOf(figure);

  const diagramView = computed(() => networkView.value.diagram);
  const chooseDiagram = (change: Partial<DiagramView>) => choose({ diagram: { ...diagramView.peek(), ...change } });

  /** The chosen run gives way to the first on show once it is hidden or removed. */
  const drawnRuns = computed(() => {
    const [shown, { run }] = [withMessages(runs.value).map(({ index }) => index), diagramView.value];
    return run === null ? shown : shown.includes(run) ? [run] : shown.slice(0, 1);
  });

  const diagrams = resource(perRunJob<Diagram>("diagram"), () => {
    const asked = showsDiagram.value && question({ axes: networkView.value.axes });
    // While a slider moves, only the frame on show is needed.
    const step = inGesture.value && !playing.value ? wholeStep.value : null;
    return asked && { ...asked, ask: { runs: drawnRuns.value, step } };
  });

  function readingAt(index: number, step: number): Reading | undefined {
    const [diagram, { layers, own_model }] = [diagrams.answer.value?.runs[index], networkInfo.value];
    // A new shape shows at once, and fills in when it has trained.
    if (!diagram || !(own_model[index] || sameJson(diagram.layers, layers))) return;
    return readingOf(diagram, frameAt(diagram, step));
  }

  function panelsIn(frame: Frame, step: number): Panel[] {
    const [{ box, rem }, indices] = [frame, drawnRuns.value];
    if (!indices.length) return [];
    const height = box.height - keyRoom(frame);
    const title = indices.length > 1 ? TITLE * rem : 0;
    const shared = { info: networkInfo.value, quantity: diagramView.value.links, concealed: concealed.value };
    return roomsIn({ ...box, height }, indices.length, GAP * rem).map((room, place) => {
      const index = indices[place];
      const panel = { ...shared, index, run: runs.value[index], reading: readingAt(index, step) };
      return placed(frame, { ...room, top: room.top + title, height: room.height - title }, panel);
    });
  }

  function titleMarks(frame: Frame, panel: Panel): Mark[] {
    const [{ left, top, width }, { rem }] = [panel.layout.box, frame];
    const scale = note(frame, scaleOf(panel), 0, top - 0.6 * rem);
    const name = nameMarks(frame, panel.run, left, scale.y, width - textWidth(scale) - 0.7 * rem);
    return [...name.marks, { ...scale, x: left + name.width + 0.7 * rem }];
  }

  /** Where the mouse is, or a finger last tapped. */
  const pointer = signal<Point | null>(null);

  const diagram: Drawing = {
    label() {
      const names = drawnRuns.value.map((index) => runs.value[index].label);
      return `${names.join(", ")}: the network’s ${QUANTITIES[diagramView.value.links].toLowerCase()}`;
    },
    role: "twin",
    part: "diagram",
    stale: diagrams.stale,
    backdrop: blankBackdrop,
    marks(frame, step) {
      const [panels, at, { box, rem }] = [panelsIn(frame, step), pointer.value, frame];
      if (!panels.length) return [];
      const key = flowed(frame, entriesOf(frame, panels), box.width);
      const top = box.top + box.height - Math.max(key.height, (keyRoom(frame) + key.height) / 2);
      return [
        ...panels.flatMap((panel) => [
          ...panelMarks(frame, panel, at ? targetIn(panel, at, rem) : undefined),
          ...panels.length > 1 ? titleMarks(frame, panel) : [],
        ]),
        { kind: "group", marks: key.marks, matrix: [1, 0, 0, 1, box.left + (box.width - key.width) / 2, top] },
      ];
    },
  };
  return { chooseDiagram, diagram, diagramView, drawnRuns, panelsIn, pointer };
});
