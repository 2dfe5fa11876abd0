/** A chart of curves that follows the timeline, and scrubs it. */

import { computed } from "@preact/signals";
import { useMemo } from "preact/hooks";
import type { Point, Window } from "../geometry.ts";
import { useFigure } from "../state/context.ts";
import { steady } from "../state/derived.ts";
import type { Figure } from "../state/figure.ts";
import {
  type Axes,
  type Curve,
  curveBackdrop,
  curveKey,
  curveMarks,
  curveReadout,
  curveWindow,
  heightsOn,
  type Scale,
} from "./curves.ts";
import type { Frame } from "./frame.ts";
import type { Gestures } from "./gestures.ts";
import { budgetMarks, goalBand, goalKey, goalStretch, goalValue } from "./goalMarks.ts";
import { concealedSign, type KeyEntry } from "./legend.ts";
import type { Mark } from "./marks.ts";
import { type Drawing, Plot } from "./Plot.tsx";

/** What a chart shows. The functions may read signals. */
export interface Plotted extends Pick<Drawing, "label" | "role" | "key" | "stale"> {
  curves(): Curve[];
  /** Curves of other charts, whose vertical axis it shares. */
  alongside?(): Curve[];
  scale(): Scale;
  /** What the curves measure, such as "loss", for a goal to be drawn among them. */
  quantity?(): string;
  /** Of the horizontal axis and the vertical one. */
  titles(): [string, string];
  /** False when the horizontal axis is something other than the step. */
  againstStep(): boolean;
  under?(frame: Frame, scale: Scale, step: number): Mark[];
  /** What the marks beneath the curves mean. */
  underKey?(): KeyEntry[];
}

export function chartDrawing(figure: Figure, plotted: Plotted): Drawing & Plotted {
  const { concealed, goal, inGesture, showsFuture, steps } = figure;
  const target = computed(() => goalValue(goal.value, plotted.quantity?.()));
  const showsBudget = () =>
    !!goal.value && !!plotted.quantity && goalStretch(goal.value, plotted.againstStep()).some(Number.isFinite);
  const goalNamed = () => target.value !== null ? [goalKey("goal")] : showsBudget() ? [goalKey("budget")] : [];
  const curves = computed(() => concealed.value ? [] : plotted.curves());
  let held: [Window, Scale, Axes];
  // The axes hold still during a gesture.
  const axes = steady((): typeof held => {
    if (inGesture.value && held) return held;
    const right = plotted.againstStep() ? steps.value : Math.max(...curves.value.map(({ x }) => x[x.length - 1]));
    const key = [
      ...curveKey(plotted.curves()),
      ...plotted.underKey?.() ?? [],
      ...goalNamed(),
    ];
    const scale = plotted.scale();
    const [across, up] = plotted.titles();
    const titles: Axes["titles"] = [across, scale.linearWithin ? `${up}, signed log` : up];
    // With nothing to measure, any numbers would be made up.
    const y = curves.value.length ? {} : { showticklabels: false, showgrid: false };
    const beyond = target.value === null || (scale.log && !scale.linearWithin && target.value <= scale.floor)
      ? []
      : [{ y: [target.value] }];
    const window = curveWindow([...plotted.alongside?.() ?? curves.value, ...beyond], scale, right);
    return held = [window, scale, { titles, key, y }];
  });
  /** That of the axes, but a gap is always to the present minimum. */
  const scale = computed((): Scale => ({ ...axes.value[1], floor: plotted.scale().floor }));

  function goalMarks(frame: Frame): Mark[] {
    if (target.value === null) return showsBudget() ? budgetMarks(frame, goal.value!, plotted.againstStep()) : [];
    const [height] = heightsOn(frame, [target.value], scale.value);
    return goalBand(
      frame,
      height,
      goal.value!.test_accuracy !== null,
      ...goalStretch(goal.value!, plotted.againstStep()),
    );
  }
  return {
    ...plotted,
    backdrop: (sheet) => curveBackdrop(sheet, ...axes.value),
    marks: (frame, step) => [
      ...goalMarks(frame),
      ...concealed.value ? [concealedSign(frame)] : plotted.under?.(frame, scale.value, step) ?? [],
      ...curveMarks(frame, curves.value, scale.value, step, showsFuture.value),
    ],
    readout: (frame, at, step) =>
      curveReadout(
        frame,
        at,
        curves.value,
        scale.value,
        showsFuture.value ? Infinity : step,
        (x) => `${plotted.titles()[0]} ${x.toLocaleString("en")}`,
      ),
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
