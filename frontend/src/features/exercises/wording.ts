/** A goal, and how near a run came, as the student reads them. */

import { counted, formatNumber, formatRound, formatShare } from "../../format.ts";
import type { Goal } from "../../generated.ts";

const point = (at: number[]) =>
  at.length > 4 ? "the minimum" : at.length > 1 ? `(${at.map(formatRound).join(", ")})` : formatRound(at[0]);

function target({ loss, test_loss, test_accuracy, minimum, radius }: Goal): string {
  if (minimum) return `within ${formatRound(radius)} of ${point(minimum)}`;
  if (test_accuracy !== null) return `test accuracy ≥ ${+(100 * test_accuracy).toPrecision(10)}%`;
  return test_loss !== null ? `test loss ≤ ${formatRound(test_loss)}` : `loss ≤ ${formatRound(loss ?? NaN)}`;
}

export function goalInWords(goal: Goal): string {
  const { within, counting, stay } = goal;
  if (within === null) return target(goal) + (stay ? " at the end" : "");
  const budget = counting === "steps" ? `step ${within.toLocaleString("en")}` : counted(within, "gradient");
  return `${target(goal)} ${stay ? `from ${budget} on` : `${counting === "steps" ? "by" : "with at most"} ${budget}`}`;
}

/** With as many digits as tell it from a target that it missed. */
export function missInWords(goal: Goal, reached: number): string {
  if (!Number.isFinite(reached)) return "";
  const wanted = goal.minimum ? goal.radius : goal.loss ?? goal.test_loss ?? goal.test_accuracy!;
  const written = (value: number, digits: number) =>
    goal.test_accuracy === null ? formatNumber(value, digits) : formatShare(value, digits - 2);
  const digits = [3, 4, 5, 6].find((digits) => written(reached, digits) !== written(wanted, digits)) ?? 8;
  const which = !goal.stay ? "best" : goal.within === null ? "ends" : "worst";
  return `${which}${which === "ends" && !goal.minimum ? " at" : ""} ${written(reached, digits)}${
    goal.minimum ? " away" : ""
  }`;
}
