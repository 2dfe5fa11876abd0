/** A cloud on the surface, its shares, and its bands on the loss chart. */

import { computed } from "@preact/signals";
import type { Cloud } from "../../../generated.ts";
import { heightsOn, type Scale } from "../../../plots/curves.ts";
import { contains, type Frame } from "../../../plots/frame.ts";
import { smallPrint } from "../../../plots/legend.ts";
import { boxPath, type Mark } from "../../../plots/marks.ts";
import { textWidth } from "../../../plots/paint.ts";
import { nameMarks } from "../../../plots/paths.ts";
import { perFigure } from "../../../state/context.ts";
import { runColor } from "../../../state/theme.ts";
import { rowAt } from "../../../state/tracks.ts";
import { block, LEADING, minimumMarks, shareMarks } from "../legend.ts";
import { cloudOf } from "./results.ts";

/** The frame that a cloud has reached at a step. It has a fraction between frames. */
const frameAt = ({ frames }: Cloud, step: number): number =>
  rowAt({ series: { step: Float64Array.from(frames) }, rows: frames.length, ending: null }, step);

export const cloudMarksOf = perFigure((figure) => {
  const { position, showsFuture, steps, view } = figure;
  const { cloud, clouds } = cloudOf(figure);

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

  /** A line for each run, in the plot's upper left corner. */
  function cloudLegend(frame: Frame): Mark[] {
    if (!cloud.value || !clouds.value.length) return [];
    const { box, rem, palette } = frame;
    const letters = minimumMarks(frame, cloud.value.minima);
    if (!showsShares.value) return letters;
    const [left, top] = [box.left + 2 * rem, box.top + 0.5 * rem];
    const heading = smallPrint(frame, `Where ${cloud.value.copies} copies end`, left, top + 0.85 * rem);
    const name = (index: number, y: number) => nameMarks(frame, clouds.value[index].run, left, y, box.width / 3);
    const indent = Math.max(...clouds.value.map((_, index) => name(index, 0).width)) + 0.7 * rem;
    const marks: Mark[] = [{ ...heading, color: palette.muted }];
    let [y, right] = [heading.y + LEADING * rem, left + textWidth(heading)];
    clouds.value.forEach(({ shares }, index) => {
      const laid = shareMarks(
        frame,
        shares,
        left + indent,
        y,
        Math.min(24 * rem, box.width - indent - 3 * rem),
        2,
        false,
      );
      marks.push(...name(index, y).marks, ...laid.marks);
      [y, right] = [y + laid.rows * LEADING * rem, Math.max(right, laid.right)];
    });
    const ground = { left: left - 0.5 * rem, top, width: right - left + rem, height: y - top - 0.3 * rem };
    return [...letters, block(ground, palette.page, 0.88), ...marks];
  }

  /** Each pair of quantiles about the median is a band, so the inner ones are darker. */
  function bandMarks(frame: Frame, scale: Scale, step: number): Mark[] {
    const { quantity, against } = view.value.chart;
    if (!cloud.value || quantity !== "loss" || against !== "step") return [];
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
    const covered = quantiles.filter((quantile) => quantile < 0.5).map((quantile) =>
      `${Math.round(100 - 200 * quantile)}%`
    );
    const { box, rem, palette } = frame;
    const note = smallPrint(
      frame,
      `bands: the middle ${covered.reverse().join(" and ")} of copies`,
      box.left + box.width,
      box.top + 0.3 * rem,
      "right",
    );
    return [{ kind: "group", marks, clip: boxPath(box) }, {
      ...note,
      size: 0.8 * rem,
      color: palette.muted,
      halo: palette.page,
    }];
  }
  return { bandMarks, cloudLegend, cloudMarks, showsShares };
});
