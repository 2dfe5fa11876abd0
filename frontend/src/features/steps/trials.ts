/** A line search's trials, which the plot and the cut both number. */

import type { Point } from "../../geometry.ts";
import { contains, type Frame } from "../../plots/frame.ts";

/** Those in view, numbered from 1. As a search closes in, its trials pile up, and the first stands for the pile. */
export function distinctTrials(frame: Frame, trials: Point[]): { at: Point; number: number }[] {
  const shown: { at: Point; number: number }[] = [];
  for (const [index, trial] of trials.entries()) {
    if (!contains(frame.window, ...trial)) continue;
    const at = frame.project(...trial);
    const isApart = shown.every((other) => Math.hypot(at[0] - other.at[0], at[1] - other.at[1]) > 0.8 * frame.rem);
    if (isApart) shown.push({ at, number: index + 1 });
  }
  return shown;
}
