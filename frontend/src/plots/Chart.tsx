/** A chart of curves that follows the timeline, and scrubs it. */

import { computed } from "@preact/signals";
import { useMemo } from "preact/hooks";
import type { Point } from "../geometry.ts";
import { useFigure } from "../state/context.ts";
import type { Figure } from "../state/figure.ts";
import { type Curve, curveBackdrop, curveMarks, curveWindow, type Scale } from "./curves.ts";
import type { Frame } from "./frame.ts";
import type { Gestures } from "./gestures.ts";
import type { Mark } from "./marks.ts";
import { type Drawing, Plot } from "./Plot.tsx";

/** What a chart shows. The functions may read signals. */
export interface Plotted extends Pick<Drawing, "label" | "role" | "key" | "stale"> {
  curves(): Curve[];
  scale(): Scale;
  /** False when the horizontal axis is something other than the step. */
  againstStep(): boolean;
  under?(frame: Frame, scale: Scale, step: number): Mark[];
}

export function chartDrawing(figure: Figure, plotted: Plotted): Drawing & Plotted {
  const { concealed, inGesture, showsFuture, steps } = figure;
  const curves = computed(() => concealed.value ? [] : plotted.curves());
  let held = "";
  // As text, so that Plotly hears only of real changes. The axes hold still during a gesture.
  const axes = computed(() => {
    if (inGesture.value && held) return held;
    const right = plotted.againstStep() ? steps.value : Math.max(...curves.value.map(({ x }) => x[x.length - 1]));
    return held = JSON.stringify([curveWindow(curves.value, plotted.scale(), right), plotted.scale()]);
  });
  return {
    ...plotted,
    backdrop(sheet) {
      const [window, { log, percent }] = JSON.parse(axes.value);
      return curveBackdrop(sheet, window, log, percent && { y: { tickformat: "~%" } });
    },
    marks: (frame, step) => [
      ...concealed.value ? [] : plotted.under?.(frame, plotted.scale(), step) ?? [],
      ...curveMarks(frame, curves.value, plotted.scale(), step, showsFuture.value),
    ],
  };
}

export function Chart({ drawing }: { drawing: Drawing & Plotted }) {
  const { jumpTo } = useFigure();
  const gestures = useMemo((): Gestures => {
    const scrub = (frame: Frame, at: Point) => drawing.againstStep() && jumpTo(Math.round(frame.locate(...at)![0]));
    return { kind: "chart", tap: scrub, drag: scrub };
  }, [drawing]);
  return <Plot {...{ drawing, gestures }} class="chart" />;
}
