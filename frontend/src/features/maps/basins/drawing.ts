/** The basin maps of the runs, side by side, each under its own path. */

import { computed } from "@preact/signals";
import type { Run } from "../../../generated.ts";
import { type Frame, linePoints } from "../../../plots/frame.ts";
import type { Mark } from "../../../plots/marks.ts";
import { memoized } from "../../../plots/memo.ts";
import { lineWidth, nameMarks, startMarks, trailMarks } from "../../../plots/paths.ts";
import type { Drawing } from "../../../plots/Plot.tsx";
import { perFigure } from "../../../state/context.ts";
import { surfaceOf } from "../../../state/surface.ts";
import type { Palette } from "../../../state/theme.ts";
import { surfacePlaneOf } from "../../../workbench/surfacePlane.ts";
import { ENDINGS, minimumColor, rgb, shadesOf } from "../colors.ts";
import { cased, letterOf, minimumMarks, readoutMarks, scaleMarks, shareMarks } from "../legend.ts";
import { cellAt, raster, rasterMark } from "../raster.ts";
import { mapsOf } from "../state.ts";
import { panelBackdrop, type Panelled, TICKS, TITLE } from "./panels.ts";
import { basinResultsOf, type Basins } from "./results.ts";

const endingOf = ({ shares }: Basins, code: number) => shares.find((share) => share.code === code)!;

const pictureOf = memoized((basins: Basins, palette: Palette) => {
  const [fewest, most] = basins.shades ?? [0, 255];
  return raster(basins.size, basins.outcome, basins.shade, (code) => {
    const { minimum, status } = endingOf(basins, code);
    if (minimum === null) {
      const flat = rgb(ENDINGS[status!].color);
      return () => flat;
    }
    const shade = shadesOf(minimumColor(minimum), palette);
    return (level) => shade(most > fewest ? (level - fewest) / (most - fewest) : 0.5);
  });
});

const stepsAt = ({ about }: Basins, level: number) => Math.round(about.steps_at[level]);

/** The shares beneath the panel, and the scale of steps if the title, `taken` pixels wide, leaves room. */
function legendMarks(panel: Frame, basins: Basins, rows: number, taken: number): Mark[] {
  const { box, rem, palette } = panel;
  const y = box.top + box.height + (TICKS + 0.55) * rem;
  const { marks } = shareMarks(panel, basins.shares, box.left, y, box.width + 0.5 * rem, rows);
  const [fewest, most] = basins.shades?.map((level) => stepsAt(basins, level)) ?? [];
  if (fewest === most) return marks;
  const corner = [box.left + box.width, box.top - TITLE * rem / 2];
  const scale = scaleMarks(panel, shadesOf("#9aa5b1", palette), [`${fewest}`, `${most} steps`], corner, "right");
  return scale.width + taken + rem < box.width ? [...marks, ...scale.marks] : marks;
}

export const basinDrawingOf = perFigure((figure) => {
  const { concealed, showsFuture, steps } = figure;
  const { basinMaps, basinsOf, mapWindow, pointed, previews } = basinResultsOf(figure);
  const { surfacePlane } = surfacePlaneOf(figure);
  const { shownRuns } = mapsOf(figure);
  const { grid } = surfaceOf(figure);

  function readout(panel: Frame, basins: Basins): Mark[] {
    const cell = pointed.value && cellAt(basins.about.window, basins.size, pointed.value);
    if (cell === null) return [];
    const { minimum, status } = endingOf(basins, basins.outcome[cell]);
    if (minimum === null) return readoutMarks(panel, ENDINGS[status!].name);
    const taken = stepsAt(basins, basins.shade[cell]);
    const letter = letterOf(minimum);
    return readoutMarks(panel, taken < steps.value ? `${letter} in about ${taken} steps` : `near ${letter}`);
  }

  function previewMarks(panel: Frame, index: number): Mark[] {
    const series = previews.value?.[index]?.series;
    if (!pointed.value) return [];
    const [color, width] = [panel.palette.ink, 0.6 * lineWidth(panel)];
    const points = series ? linePoints(panel, series.x, series.y) : [];
    return [
      ...cased(panel, [{ kind: "line", points, color, width }]),
      { kind: "dots", points: panel.project(...pointed.value), radius: 0.2 * panel.rem, color },
    ];
  }

  function panelMarks(panel: Frame, legendRows: number, run: Run, index: number, step: number): Mark[] {
    const { box, rem } = panel;
    const [basins, start] = [basinsOf(index), surfacePlane.start()];
    const title = nameMarks(panel, run, box.left, box.top - TITLE * rem / 2, box.width);
    const trails = concealed.value ? [] : surfacePlane.trails(step).filter((trail) => trail.run === run);
    return [
      ...title.marks,
      ...basins
        ? [
          rasterMark(panel, pictureOf(basins, panel.palette), basins.about.window),
          ...legendMarks(panel, basins, legendRows, title.width),
        ]
        : [],
      ...previewMarks(panel, index),
      // The title names the run.
      ...cased(panel, trailMarks(panel, trails, start, showsFuture.value).filter((mark) => mark.kind !== "text")),
      ...basins ? minimumMarks(panel, basins.about.minima) : [],
      ...startMarks(panel, start),
      ...basins ? readout(panel, basins) : [],
    ];
  }

  const count = computed(() => shownRuns.value.length);
  /** With no map to show, the panels show the ground. */
  const bare = computed(() => concealed.value || basinMaps.failure.value !== null);

  const basinDrawing: Drawing = {
    label: () => "Basin maps: each start, coloured by the minimum that each run reaches from it",
    role: "main",
    stale: basinMaps.stale,
    backdrop: (sheet) =>
      count.value ? panelBackdrop(sheet, count.value, mapWindow.value, bare.value ? grid.value : null) : null,
    marks(frame, step) {
      const { panels, legendRows } = frame as Panelled;
      return shownRuns.value.slice(0, panels.length).flatMap(({ run, index }, place) =>
        panelMarks(panels[place], legendRows, run, index, step)
      );
    },
  };
  return { basinDrawing };
});
