import { deepStrictEqual as equal } from "node:assert";
import { lifted, signedTicks } from "./ticks.ts";

Deno.test("a signed log axis has numbers, however little it spans", () => {
  const scale = { log: true, floor: 0, linearWithin: 0.1 };
  const ticks = (low: number, high: number) =>
    signedTicks(scale, [lifted(low, scale), lifted(high, scale)], 10).ticktext;
  equal(ticks(-6.5, -2.3), ["−6", "−4"]);
  equal(ticks(-1.0316, -1.0304), ["−1.0315", "−1.031", "−1.0305"]);
  equal(ticks(-20, 5), ["0", "1", "−1", "−10"]);
});
