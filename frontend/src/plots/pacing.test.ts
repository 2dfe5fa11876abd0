import { signal } from "@preact/signals";
import { deepStrictEqual as equal } from "node:assert";
import { onFrames } from "./pacing.ts";

Deno.test("an animation is drawn on every frame, and nothing is booked once it rests", () => {
  const booked: (() => void)[] = [];
  Object.assign(globalThis, { requestAnimationFrame: (act: () => void) => booked.push(act) });
  const [step, drawn] = [signal(0), [] as number[]];
  booked.push(function advance() {
    if (step.peek() < 5) booked.push(advance);
    step.value++;
  });
  onFrames(() => drawn.push(step.value));
  for (let frame = 0; frame < 8; frame++) booked.splice(0).forEach((act) => act());
  equal(drawn, [1, 2, 3, 4, 5, 6]);
  equal(booked, []);
});
