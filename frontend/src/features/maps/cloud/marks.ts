/** A cloud on the main plot, its shares, and its bands on the loss chart. */

import { computed } from "@preact/signals";
import type { Cloud } from "../../../generated.ts";
import type { Window } from "../../../geometry.ts";
import { heightsOn, type Scale } from "../../../plots/curves.ts";
import { contains, type Frame, type Sheet } from "../../../plots/frame.ts";
import { type KeyEntry, smallPrint } from "../../../plots/legend.ts";
import { boxPath, type Mark } from "../../../plots/marks.ts";
import { nameMarks } from "../../../plots/paths.ts";
import { perFigure } from "../../../state/context.ts";
import { surfaceOf } from "../../../state/surface.ts";
import { runColor } from "../../../state/theme.ts";
import { rowAt } from "../../../state/tracks.ts";
import { LEADING, lettered, minimumMarks, shareMarks } from "../legend.ts";
import { mapsOf } from "../state.ts";
import { cloudOf } from "./results.ts";

/** The frame that a cloud has reached at a step. It has a fraction between frames. */
const frameAt = ({ frames }: Cloud, step: number): number =>
  rowAt({ series: { step: Float64Array.from(frames) }, rows: frames.length, ending: null }, step);

const EVERYWHERE: Window = [[-Infinity, Infinity], [-Infinity, Infinity]];

/** The least width of a run's line in the legend, in rem. */
const COLUMN = 24;

export const cloudMarksOf = perFigure((figure) => {
  const { position, showsFuture, steps, view } = figure;
  const { cloud, clouds } = cloudOf(figure);
  const { drawnMap, shownRuns } = mapsOf(figure);
  const { gridWindow, onSurface, surface } = surfaceOf(figure);

  /** Where the copies end is not told before they get there, if the scene keeps that a surprise. */
  const showsShares = computed(() => showsFuture.value || position.value >= steps.value);

  function cloudMarks(frame: Frame, step: number): Mark[] {
    if (!cloud.value) return [];
    const { copies } = cloud.value;
    const row = frameAt(cloud.value, step);
    const [before, after] = [Math.floor(row) * copies, Math.ceil(row) * copies];
    return clouds.value.map(({ run, x, y }) => {
      const points: number[] = [];
      for (let copy = 0; copy < copies; copy++) {
        const [atX, atY] = [x, y].map((all) => all[before + copy] + row % 1 * (all[after + copy] - all[before + copy]));
        if (contains(frame.window, atX, atY)) points.push(...frame.project(atX, atY));
      }
      return { kind: "dots", points, radius: 0.19 * frame.rem, color: runColor(frame.palette, run), opacity: 0.6 };
    });
  }

  const marked = computed(() =>
    lettered(
      onSurface.value ? gridWindow.value ?? surface.value.domain : view.value.window ?? EVERYWHERE,
      cloud.value?.minima ?? [],
      clouds.value.map(({ shares }) => shares),
    )
  );
  const cloudLetters = (frame: Frame): Mark[] =>
    cloud.value ? minimumMarks(frame, cloud.value.minima, marked.value) : [];

  /** The legend's room is kept from the first, so that the plot does not jump when the shares come. */
  const count = computed(() => drawnMap.value === "cloud" ? shownRuns.value.length : 0);
  const columnsOn = ({ width, rem }: Sheet) => Math.max(1, Math.min(count.value, Math.floor(width / rem / COLUMN)));
  const cloudHeadroom = (sheet: Sheet) =>
    count.value && LEADING * (1 + Math.ceil(count.value / columnsOn(sheet))) + 0.2;

  /** A line for each run, above the plot. */
  function cloudLegend(frame: Frame): Mark[] {
    if (!cloud.value || !showsShares.value) return [];
    const { rem, palette } = frame;
    const [left, columns] = [Math.max(0.6 * rem, frame.box.left), columnsOn(frame)];
    const width = (frame.width - left) / columns;
    const heading = smallPrint(frame, `Where ${cloud.value.copies} copies end`, left, 0.7 * rem);
    const lines = clouds.value.flatMap(({ run, shares }, index) => {
      const [x, y] = [left + index % columns * width, heading.y + (1 + Math.floor(index / columns)) * LEADING * rem];
      const name = nameMarks(frame, run, x, y, 0.45 * width);
      const indent = name.width + 0.6 * rem;
      return [
        ...name.marks,
        ...shareMarks(frame, shares, marked.value, x + indent, y, width - indent - rem, 1, false).marks,
      ];
    });
    return [{ ...heading, color: palette.muted }, ...lines];
  }

  const hasBands = computed(() =>
    !!cloud.value && view.value.chart.quantity === "loss" && view.value.chart.against === "step"
  );

  const bandKey = (): KeyEntry[] =>
    (hasBands.value ? cloud.value!.quantiles : []).filter((quantile) => quantile < 0.5).map((quantile, depth) => (
      { text: `middle ${Math.round(100 - 200 * quantile)}%`, band: true, opacity: 0.2 * (depth + 1) }
    )).reverse();

  /** Each pair of quantiles about the median is a band, so the inner ones are darker. */
  function bandMarks(frame: Frame, scale: Scale, step: number): Mark[] {
    if (!cloud.value || !hasBands.value) return [];
    const { frames, quantiles } = cloud.value;
    const count = showsFuture.value ? frames.length : Math.floor(frameAt(cloud.value, step)) + 1;
    const marks = clouds.value.flatMap(({ run, bands }) => {
      const edge = (quantile: number) => {
        const losses = bands.subarray(quantile * frames.length, quantile * frames.length + count);
        const top = frame.window[1][1];
        return Array.from(
          heightsOn(frame, losses, scale),
          (height, row) => frame.project(frames[row], height < top ? height : top),
        );
      };
      return Array.from({ length: Math.floor(quantiles.length / 2) }, (_, lower): Mark => ({
        kind: "area",
        points: [...edge(lower), ...edge(quantiles.length - 1 - lower).reverse()].flat(),
        color: runColor(frame.palette, run),
        opacity: 0.16,
      }));
    });
    return [{ kind: "group", marks, clip: boxPath(frame.box) }];
  }
  return { bandKey, bandMarks, cloudHeadroom, cloudLegend, cloudLetters, cloudMarks, marked, showsShares };
});
