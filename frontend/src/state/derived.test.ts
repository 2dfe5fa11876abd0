import { effect, signal } from "@preact/signals";
import { deepStrictEqual as equal } from "node:assert";
import { steady } from "./derived.ts";

Deno.test("a steady value tells only of changes to its contents", () => {
  const number = signal(1);
  const sign = steady(() => number.value ? [Math.sign(number.value)] : undefined);
  const seen: unknown[] = [];
  effect(() => void seen.push(sign.value));
  for (const next of [2, 3, -1, -2, 0]) number.value = next;
  equal(seen, [[1], [-1], undefined]);
});
