/** Whether a figure's goal is met. The judgement itself is `talweg/analysis/verdict.py`, translated. */

import { computed } from "@preact/signals";
import { GOAL_SERIES, LOST } from "../constants.ts";
import type { Goal, Run } from "../generated.ts";
import { isRecorded } from "../runLabels.ts";
import { judged } from "../translated.js";
import { perFigure } from "./context.ts";
import { type Track, tracksOf } from "./tracks.ts";

export interface Verdict {
  is_met: boolean;
  step: number;
  decided: number;
  reached: number;
}

export function verdictOf(goal: Goal, { series, rows, ending }: Track): Verdict {
  const { minimum, loss, test_loss, test_accuracy, within } = goal;
  const lacking = new Float64Array(rows).fill(NaN);
  const given = Object.fromEntries(GOAL_SERIES.map((name) => [name, series[name] ?? lacking]));
  if (minimum && !series.distance && series.x) {
    given.distance = series.x.map((x, row) => Math.hypot(x - minimum[0], series.y ? series.y[row] - minimum[1] : 0));
  }
  const numbers = Object.entries({ loss, test_loss, test_accuracy, within, radius: minimum && goal.radius });
  return judged({
    goal: {
      ...Object.fromEntries(numbers.map(([name, value]) => [name, value ?? NaN])),
      ...{ stay: +goal.stay, counts_evaluations: +(goal.counting === "evaluations") },
    },
    ...{ series: given, rows, has_ended: +!!ending, is_lost: +LOST.includes(ending?.status ?? "") },
  });
}

export type Standing =
  | { is: "concealed" | "computing" | "on its way" }
  | { is: "met"; run: Run; step: number }
  | { is: "missed"; reached: number };

export const standingOf = perFigure((figure) => {
  const { concealed, goal, runs, wholeStep } = figure;
  const { isStale, tracks } = tracksOf(figure);

  /** Null for a run whose results are not in. A recorded run never counts. */
  const verdicts = computed(() =>
    runs.value.flatMap((run, index) => {
      const track = tracks.value[index];
      if (!goal.value || isRecorded(run)) return [];
      return [track?.rows && !isStale(track) ? { run, ...verdictOf(goal.value, track) } : null];
    })
  );

  /** As far as the timeline has come. */
  const standing = computed((): Standing => {
    if (concealed.value) return { is: "concealed" };
    const known = verdicts.value.flatMap((one) => one && one.decided <= wholeStep.value ? [one] : []);
    const [first] = known.filter(({ is_met }) => is_met).sort((a, b) => a.step - b.step);
    if (first) return { is: "met", run: first.run, step: first.step };
    if (verdicts.value.some((one) => !one || one.decided === Infinity)) return { is: "computing" };
    if (known.length < verdicts.value.length) return { is: "on its way" };
    const nearest = goal.value?.test_accuracy === null ? Math.min : Math.max;
    return { is: "missed", reached: nearest(...known.map(({ reached }) => reached)) };
  });
  return { standing };
});
