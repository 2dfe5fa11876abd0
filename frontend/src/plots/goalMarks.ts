/** How an exercise's target looks, on any plot. */

import type { Goal } from "../generated.ts";
import { type Frame, span } from "./frame.ts";
import type { KeyEntry } from "./legend.ts";
import type { Mark } from "./marks.ts";

const DASH = [3, 2];

export const goalKey = (text: string): KeyEntry => ({ text, dash: DASH, ink: "good" });

export function goalLine({ palette, rem }: Frame, points: number[]): Mark {
  const width = rem / 8;
  return { kind: "line", points, color: palette.good, width, dash: DASH.map((length) => length * width) };
}

export const goalArea = ({ palette }: Frame, points: number[]): Mark => (
  { kind: "area", points, color: palette.good, opacity: 0.13 }
);

/** The side of a height that counts, between two places across, which are cut to the window. */
export function goalBand(frame: Frame, height: number, isAbove: boolean, from = -Infinity, to = Infinity): Mark[] {
  const [[left, right], [bottom, top]] = frame.window;
  if (!(height >= bottom && height <= top)) return [];
  // A goal that holds only at the end still needs some width to be seen.
  const [x0, x1] = [Math.max(left, Math.min(from, right - span([left, right]) / 20)), Math.min(right, to)];
  const [edge, far] = [height, isAbove ? top : bottom].map((y) => [frame.project(x0, y), frame.project(x1, y)]);
  const level = [frame.project(left, height), frame.project(right, height)].flat();
  return [
    goalArea(frame, [...edge, ...far.toReversed()].flat()),
    { kind: "line", points: level, color: frame.palette.good, width: 1, opacity: 0.45 },
    goalLine(frame, edge.flat()),
  ];
}

/** Where the budget ends, on a chart that has no place for the target itself. */
export function budgetMarks(frame: Frame, goal: Goal, againstStep: boolean): Mark[] {
  const [at, [bottom, top]] = [goalStretch(goal, againstStep).find(Number.isFinite), frame.window[1]];
  if (at === undefined || at > frame.window[0][1]) return [];
  return [goalLine(frame, [...frame.project(at, bottom), ...frame.project(at, top)])];
}

/** The goal's value on a chart of this quantity, if it has one there. */
export const goalValue = (goal: Goal | null, quantity?: string): number | null =>
  (quantity === "loss" ? goal?.loss ?? goal?.test_loss : quantity === "accuracy" ? goal?.test_accuracy : null) ?? null;

/** On a chart, the stretch in which a run has to meet it. The budget has a place only on the axis that counts it. */
export function goalStretch({ within, counting, stay }: Goal, againstStep: boolean): [number, number] {
  const budget = within === null ? Infinity : (counting === "steps") === againstStep ? within : null;
  return budget === null ? [-Infinity, Infinity] : stay ? [budget, Infinity] : [-Infinity, budget];
}
