/** The basin maps of the runs, side by side, each under its own path. */

import { computed } from "@preact/signals";
import { formatPoint } from "../../../format.ts";
import type { Run } from "../../../generated.ts";
import type { Window } from "../../../geometry.ts";
import { groundMarks } from "../../../plots/contours.ts";
import { type Frame, isLopsided, linePoints, span } from "../../../plots/frame.ts";
import { STRETCHED, tooltip } from "../../../plots/legend.ts";
import { boxPath, type Mark } from "../../../plots/marks.ts";
import { memoized } from "../../../plots/memo.ts";
import { lineWidth, nameMarks, startSign, trailMarks } from "../../../plots/paths.ts";
import type { Drawing } from "../../../plots/Plot.tsx";
import { perFigure } from "../../../state/context.ts";
import { surfaceOf } from "../../../state/surface.ts";
import type { Palette } from "../../../state/theme.ts";
import { surfacePlaneOf } from "../../../workbench/surfacePlane.ts";
import { ENDINGS, minimumColor, rgb, shadesOf } from "../colors.ts";
import { cased, lettered, letterOf, minimumMarks, scaleMarks, shareMarks } from "../legend.ts";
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

export const markedOn = memoized(({ about, shares }: Basins, window: Window) =>
  lettered(window, about.minima, [shares])
);

const stepsAt = ({ about }: Basins, level: number) => Math.round(about.steps_at[level]);

/** The shares beneath the panel, and the scale of steps if the title, `taken` pixels wide, leaves room. */
function legendMarks(panel: Frame, basins: Basins, rows: number, taken: number): Mark[] {
  const { box, rem, palette } = panel;
  const y = box.top + box.height + (TICKS + 0.55) * rem;
  const { marks } = shareMarks(
    panel,
    basins.shares,
    markedOn(basins, panel.window),
    box.left,
    y,
    box.width + 0.5 * rem,
    rows,
  );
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
  const { grid, surfaceInfo } = surfaceOf(figure);

  function readout(panel: Frame, basins: Basins): Mark[] {
    const cell = pointed.value && cellAt(basins.about.window, basins.size, pointed.value);
    if (cell === null) return [];
    const { minimum, status } = endingOf(basins, basins.outcome[cell]);
    const say = (name: string) => tooltip(panel, panel.project(...pointed.value!), [{ name }]);
    if (minimum === null) return say(ENDINGS[status!].name);
    const [taken, { x, y }] = [stepsAt(basins, basins.shade[cell]), basins.about.minima[minimum]];
    const name = markedOn(basins, panel.window).has(minimum)
      ? letterOf(minimum)
      : formatPoint(x, y, 10 * span(panel.window[0]));
    return say(taken < steps.value ? `${name} in about ${taken} steps` : `near ${name}`);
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

  /** With no map to show, the panels show the ground. */
  const bare = computed(() => concealed.value || basinMaps.failure.value !== null);

  function stillMarks(panel: Frame, legendRows: number, run: Run, index: number): Mark[] {
    const { box, rem } = panel;
    const basins = basinsOf(index);
    const title = nameMarks(panel, run, box.left, box.top - TITLE * rem / 2, box.width);
    const ground = bare.value && grid.value ? groundMarks(panel, grid.value) : [];
    return [
      ...title.marks,
      { kind: "group", marks: ground, clip: boxPath(box) },
      ...basins
        ? [
          rasterMark(panel, pictureOf(basins, panel.palette), basins.about.window),
          ...legendMarks(panel, basins, legendRows, title.width),
        ]
        : [],
    ];
  }

  const basinDrawing: Drawing = {
    label: () => "Basin maps: each start, coloured by the minimum that each run reaches from it",
    role: "main",
    stale: basinMaps.stale,
    backdrop(sheet) {
      if (!shownRuns.value.length) return null;
      const [across, up] = surfaceInfo.value.coordinates;
      const names: [string, string] = [across + (isLopsided(mapWindow.value) ? STRETCHED : ""), up];
      const backdrop = panelBackdrop(sheet, shownRuns.value.length, mapWindow.value, names);
      const { panels, legendRows } = backdrop.frame as Panelled;
      const maps = shownRuns.value.flatMap(({ run, index }, place) =>
        stillMarks(panels[place], legendRows, run, index)
      );
      return { ...backdrop, under: [...backdrop.under!, ...maps] };
    },
    marks(frame, step) {
      const trails = concealed.value ? [] : surfacePlane.trails(step);
      const shown = shownRuns.value.slice(0, (frame as Panelled).panels.length).map(({ run, index }, place) => (
        { run, index, panel: (frame as Panelled).panels[place], basins: basinsOf(index) }
      ));
      return [
        ...shown.flatMap(({ run, index, panel, basins }) => [
          ...previewMarks(panel, index),
          // The title names the run.
          ...cased(panel, trailMarks(panel, trails.filter((trail) => trail.run === run), null, showsFuture.value)),
          ...basins ? minimumMarks(panel, basins.about.minima, markedOn(basins, panel.window)) : [],
          ...startSign(panel, surfacePlane.start()).marks,
        ]),
        ...shown.flatMap(({ panel, basins }) => basins ? readout(panel, basins) : []),
      ];
    },
  };
  return { basinDrawing };
});
