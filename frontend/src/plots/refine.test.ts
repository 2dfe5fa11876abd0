import { ok } from "node:assert";
import { refined } from "./refine.ts";

Deno.test("a refined grid is exact for a quadratic", () => {
  const field = (x: number, y: number) => x * x - 3 * x * y + 2 * y;
  const fine = refined(Float32Array.from({ length: 36 }, (_, node) => field(node % 6, Math.floor(node / 6))), 6, 4);
  for (let y = 0; y <= 20; y++) {
    for (let x = 0; x <= 20; x++) ok(Math.abs(fine[y * 21 + x] - field(x / 4, y / 4)) < 1e-4);
  }
});
