import { deepStrictEqual } from "node:assert";
import { BINS, sharedHistograms } from "./histograms.ts";

Deno.test("the same activations give the same bars, whatever their own bins and their number", () => {
  const bars = (off: number, counts: number[], high: number) =>
    sharedHistograms({
      bins: counts.length,
      histogram: Int32Array.from(counts),
      off: Int32Array.of(off),
      span: Float32Array.of(0, high),
    }, [0, BINS])[0];
  const shares = Array(BINS).fill(0).fill(1 / 16, 0, 4);
  deepStrictEqual(bars(12, [2, 2], 4), { off: 0.75, shares });
  deepStrictEqual(bars(24, [8, 0], 8), { off: 0.75, shares });
});
