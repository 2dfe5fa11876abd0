/** Every run's activations on the same bins, so that bars of the same height hold the same share. */

import type { Diagnostics } from "../../generated.ts";
import type { Point } from "../../geometry.ts";

export const BINS = 32;

/** Shares of one layer's activations at one step. */
export interface Histogram {
  /** Exactly zero. */
  off: number;
  shares: number[];
}

type Counted = Pick<Diagnostics, "bins" | "histogram" | "off" | "span">;

/** As [frame × depth + layer]. Each of a run's own bins is spread evenly over the shared ones that it covers. */
export function sharedHistograms({ bins, histogram, off, span }: Counted, [left, right]: Point): Histogram[] {
  return Array.from(off, (zeros, at) => {
    const counts = histogram.subarray(at * bins, (at + 1) * bins);
    const total = counts.reduce((sum, count) => sum + count, zeros) || 1;
    const [low, high] = [span[2 * at], span[2 * at + 1]].map((edge) => BINS * (edge - left) / (right - left));
    const [shares, width] = [Array(BINS).fill(0), (high - low) / bins];
    counts.forEach((count, own) => {
      const [from, to] = [low + own * width, low + (own + 1) * width];
      for (let bin = Math.max(0, Math.floor(from)); bin < Math.min(BINS, to); bin++) {
        shares[bin] += count / total * (Math.min(to, bin + 1) - Math.max(from, bin)) / width;
      }
    });
    return { off: zeros / total, shares };
  });
}
