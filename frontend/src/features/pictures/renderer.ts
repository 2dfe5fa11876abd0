/** Lays a figure's plots out for a picture, and gives its marks at any step. */

import { computed } from "@preact/signals";
import { boxWithin, type Sheet } from "../../plots/frame.ts";
import { type Box, boxPath, type Mark } from "../../plots/marks.ts";
import type { Drawing } from "../../plots/Plot.tsx";
import type { Backdrop } from "../../plots/plotly.ts";
import { textWidth } from "../../plots/text.ts";
import { typeset } from "../../plots/typeset.ts";
import type { Figure } from "../../state/figure.ts";
import { drawnIn } from "../../workbench/feature.ts";
import { counter, footnote, heading, legend, NO_STRIP, problemTex, SMALL_PRINT } from "./captions.ts";
import { legible } from "./finish.ts";
import { arrange, type Panel } from "./layout.ts";
import { partOf, plotsOf } from "./parts.ts";
import { backdropMarks } from "./scan.ts";
import { type Settings, SHAPES } from "./settings.ts";

export interface Shot {
  /** The same array for as long as nothing in it changes. */
  ground: Mark[];
  moving: Mark[];
}

export interface Renderer {
  /** In pixels, of which `scale` make one unit of the marks. */
  size: [number, number];
  scale: number;
  /** Null leaves the timeline alone. */
  shoot(step: number | null): Promise<Shot>;
}

const REM = 16;
/** Whatever its pixels, a picture is laid out as a sheet of this area, which reads from the back of a hall. */
const AREA = 896 * 504;

/** 7 pt, at 300 pixels to the inch, and a hair more for rounding. */
const SMALLEST_PIXELS = 7.01 * 300 / 72;

/** The scale at which small print is 7 pt on a shape that has a size on paper, or else 0. */
function legibleScale({ shape, size, format }: Settings): number {
  if (!shape || !(SHAPES[shape].printed || format === "pdf")) return 0;
  return SMALLEST_PIXELS / (SMALL_PRINT * REM) * size[0] / SHAPES[shape].size[0];
}

function chosenPlots(figure: Figure, { part, panels }: Settings): Drawing[] {
  const plots = plotsOf(figure);
  if (!plots.length) throw new Error("There is no plot on show.");
  if (!part) return plots.slice(0, panels ? undefined : 1);
  const found = plots.find((plot) => partOf(plot) === part);
  if (found) return [found];
  throw new Error(`This scene shows no part "${part}". Use one of: ${plots.map(partOf).join(", ")}.`);
}

/** Typesetting starts the loading of the fonts that it needs. */
async function loadTexFonts(figure: Figure, title: string | null): Promise<void> {
  const texts = [title ?? "", ...figure.runs.peek().map((run) => run.label)];
  for (const text of [...texts, ...figure.view.peek().notes.map((note) => note.text)]) textWidth({ text, size: REM });
  problemTex(figure).forEach(typeset);
  await document.fonts.ready;
}

const placed = (box: Box, marks: Mark[]): Mark => ({
  kind: "group",
  marks,
  matrix: [1, 0, 0, 1, box.left, box.top],
  clip: boxPath({ ...box, left: 0, top: 0 }),
});

/** Gives a function that gives the marks of the panels at a step. */
function camera(
  panels: Panel[],
  sheet: Sheet,
  fixed: Mark[],
  scale: number,
  least: number,
): (step: number) => Promise<Shot> {
  const backdrops = panels.map(({ drawing, box: { width, height } }) => {
    const room = { ...sheet, width, height };
    if (drawing.room) drawing.room.value = room;
    return computed(() => drawing.backdrop(room));
  });
  const scanned = panels.map(() => ({ backdrop: null as Backdrop | null, marks: [] as Mark[] }));
  let ground = fixed;
  return async (step) => {
    const moving: Mark[] = [];
    for (const [index, { box, drawing }] of panels.entries()) {
      const backdrop = backdrops[index].value;
      if (backdrop !== scanned[index].backdrop) {
        scanned[index] = {
          backdrop,
          marks: backdrop ? [placed(box, legible(await backdropMarks(backdrop, scale), least))] : [],
        };
        ground = [...fixed, ...scanned.flatMap(({ marks }) => marks)];
      }
      if (backdrop) moving.push(placed(box, legible(drawing.marks(backdrop.frame, step), least)));
    }
    return { ground, moving };
  };
}

/** Wait for a figure's results, and throw if there will be none. */
async function computedFor(figure: Figure, stop?: AbortSignal): Promise<void> {
  const { busy, engine, notice, settled } = figure;
  const isLost = () => engine.status.value === "lost";
  await settled(() => isLost() || !!stop?.aborted);
  stop?.throwIfAborted();
  if (isLost() && busy.peek()) throw new Error("The server is not answering.");
  if (notice.peek()?.bad) throw new Error(notice.peek()!.text);
}

/** Lay out the picture, and have the results computed for it. */
export async function createRenderer(figure: Figure, settings: Settings, stop?: AbortSignal): Promise<Renderer> {
  const { onShow, palette, position, seek, steps } = figure;
  stop?.addEventListener("abort", figure.close);
  const typeface = [...document.fonts].filter((face) => face.family.includes("Source Sans"));
  await Promise.all([computedFor(figure, stop), ...typeface.map((face) => face.load())]);
  const drawn = drawnIn(figure);
  onShow.value = true;
  // Which plots are on show may depend on the step.
  if (settings.step !== null) seek(settings.step);
  await computedFor(figure, stop);

  const plots = chosenPlots(figure, settings);
  await loadTexFonts(figure, settings.title);
  const { size } = settings;
  // Many plots share a larger sheet, which makes the type smaller.
  const area = AREA * Math.max(1, (plots.length + 1) / 4);
  const floor = legibleScale(settings);
  const scale = Math.max(floor, Math.max(floor, Math.sqrt(size[0] * size[1] / area)) * settings.textScale);
  const least = floor / scale * SMALL_PRINT * REM;
  const sheet: Sheet = { width: size[0] / scale, height: size[1] / scale, rem: REM, palette: palette.peek() };
  const margins = boxWithin(sheet, 0.8, 0.6, 0.8, 0.5);
  const notes = footnote(sheet, margins, drawn.flatMap((one) => one.notes?.() ?? []).filter(Boolean).join("   "));
  const room = { ...margins, height: margins.height - notes.height };
  const head = heading(figure, sheet, room, settings.title, least);
  const foot = settings.legend ? legend(figure, sheet, room) : NO_STRIP;
  const between = { ...boxWithin(sheet, 0.2, 0, 0.2, 0), top: room.top + head.height };
  const panels = arrange(plots, sheet, { ...between, height: room.height - head.height - foot.height });
  const paper: Mark = { kind: "shape", path: boxPath(boxWithin(sheet, -1, -1, -1, -1)), color: sheet.palette.page };
  const fixed = [paper, ...head.marks, ...foot.marks, ...notes.marks, ...panels.flatMap((panel) => panel.caption)];

  const take = camera(panels, sheet, fixed, scale, least);
  async function shoot(step: number | null): Promise<Shot> {
    if (step !== null) seek(step);
    // Some views ask the server about the step on show.
    await computedFor(figure, stop);
    const { ground, moving } = await take(position.peek());
    return {
      ground,
      moving: settings.legend ? [...moving, counter(sheet, room, position.peek(), steps.peek())] : moving,
    };
  }
  return { size, scale, shoot };
}
