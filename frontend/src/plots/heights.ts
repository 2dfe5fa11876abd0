/** Scales from a grid's losses to heights from 0 to 1, and the round values that they are read by. */

import type { Grid, View } from "../generated.ts";
import type { Point } from "../geometry.ts";
import { memoized } from "./memo.ts";

export type Heights = NonNullable<View["heights"]>;

export interface HeightScale {
  of(loss: number): number;
  lossAt(height: number): number;
}

const BANDS = 15;
const KNOTS = 128;
/** If half the ground lies within this share of the relief from its bottom, linear heights show only a wall. */
const FLAT_SHARE = 0.04;

/** Piecewise linear, between rising knots. */
export const through = (from: number[], to: number[]) => (value: number): number => {
  let [low, high] = [0, from.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (from[middle] <= value) low = middle;
    else high = middle;
  }
  return to[low] + (to[high] - to[low]) * (value - from[low]) / (from[high] - from[low] || 1);
};

/** The number from `low` to `high` with the fewest digits. Of several, the nearest to `near`. */
export function roundest(low: number, high: number, near = (low + high) / 2): number {
  if (low <= 0 && high >= 0) return 0;
  const top = Math.ceil(Math.log10(Math.max(-low, high)));
  for (let power = top; power > top - 15; power--) {
    for (const step of [1, 0.5, 0.2].map((times) => times * 10 ** power)) {
      const [first, last] = [Math.ceil(low / step), Math.floor(high / step)];
      if (first <= last) return +(step * Math.max(first, Math.min(last, Math.round(near / step)))).toPrecision(15);
    }
  }
  return near;
}

/** At most about `count` multiples of 1, 2 or 5 times a power of ten. */
export function evenTicks([low, high]: Point, count: number): number[] {
  const least = (high - low) / count;
  const step = [1, 2, 5, 10].map((times) => times * 10 ** Math.floor(Math.log10(least))).find((one) => one >= least)!;
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, index) => +((first + index) * step).toPrecision(15));
}

/** Round losses that cut a scale into about so many equal parts. */
export function roundLevels({ lossAt }: HeightScale, parts: number): number[] {
  const levels = Array.from(
    { length: parts - 1 },
    (_, index) => roundest(...[0.65, 1.35, 1].map((at) => lossAt((index + at) / parts)) as [number, number, number]),
  );
  return [...new Set(levels)].filter((level) => level > lossAt(0) && level < lossAt(1));
}

/** What a grid spans, the scale of its own compressed heights, and the losses of its contours. */
export const reliefOf = memoized(({ loss, height }: Grid) => {
  const knots: number[] = [];
  let [lowest, highest] = [-1, -1];
  for (let node = 0; node < loss.length; node++) {
    if (!Number.isFinite(loss[node] + height[node])) continue;
    knots[Math.round(height[node] * KNOTS)] ??= node;
    if (!(loss[lowest] <= loss[node])) lowest = node;
    if (!(loss[highest] >= loss[node])) highest = node;
  }
  const [low, high] = [loss[lowest] ?? NaN, loss[highest] ?? NaN];
  const inner = knots.filter((node) => loss[node] > low && loss[node] < high);
  const losses = [low, ...inner.map((node) => loss[node]), high];
  const heights = [0, ...inner.map((node) => height[node]), 1];
  const compressed: HeightScale = { of: through(losses, heights), lossAt: through(heights, losses) };
  if (!(high > low)) return { low, high, compressed, levels: [] };
  // One more, close to the bottom, shows where on a valley's floor the minimum is.
  const deepest = roundest(compressed.lossAt(0.12 / BANDS), compressed.lossAt(0.4 / BANDS));
  const levels = [...new Set([deepest, ...roundLevels(compressed, BANDS)])].filter((level) => level > low);
  return { low, high, compressed, levels };
});

export const canBeLog = (grid: Grid): boolean => reliefOf(grid).low >= 0 && reliefOf(grid).levels.length > 0;

/** Linear heights are the real shape, so they are used unless they would hide it. */
const suitedTo = memoized((grid: Grid): Heights => {
  const { low, high } = reliefOf(grid);
  const sorted = grid.loss.filter((loss, node) => node % 7 === 0 && Number.isFinite(loss)).sort();
  const share = (sorted[sorted.length >> 1] - low) / (high - low);
  // A level floor is a shape of its own, and no bend would show more of it.
  if (!(share < FLAT_SHARE) || share === 0) return "linear";
  // A loss that comes near zero makes a log scale a deep, narrow pit, which hides the runs in it.
  return canBeLog(grid) && low >= reliefOf(grid).levels[0] / 10 ? "log" : "compressed";
});

/** Those that were chosen, if the grid allows them. */
export const heightsFor = (grid: Grid, chosen: Heights | null): Heights =>
  chosen && (chosen !== "log" || canBeLog(grid)) ? chosen : suitedTo(grid);

/** With the losses that its axis marks. */
export function heightScale(grid: Grid, heights: Heights): HeightScale & { ticks: number[] } {
  const { low, high, compressed, levels } = reliefOf(grid);
  if (!(high > low)) return { of: (loss) => loss - low, lossAt: () => low, ticks: Number.isFinite(low) ? [low] : [] };
  if (heights === "compressed") return { ...compressed, ticks: roundLevels(compressed, 6) };
  if (heights === "linear") {
    return { of: through([low, high], [0, 1]), lossAt: through([0, 1], [low, high]), ticks: evenTicks([low, high], 6) };
  }
  // A loss of zero is a pit without a bottom, so the axis ends a decade below the lowest contour.
  const [bottom, top] = [Math.max(low, levels[0] / 10), high].map(Math.log10);
  const scale: HeightScale = {
    of: (loss) => Math.max(0, (Math.log10(loss) - bottom) / (top - bottom)),
    lossAt: (height) => 10 ** (bottom + height * (top - bottom)),
  };
  const decades = evenTicks([bottom, top], 7).filter(Number.isInteger).map((power) => +`1e${power}`);
  return { ...scale, ticks: decades.length > 2 ? decades : roundLevels(scale, 6) };
}
