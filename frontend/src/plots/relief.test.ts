import { deepStrictEqual as equal, ok } from "node:assert";
import { formatRound } from "../format.ts";
import type { Grid } from "../generated.ts";
import { evenTicks, heightScale, heightsFor, reliefOf, roundest } from "./heights.ts";
import { isolines } from "./isolines.ts";

const rosenbrock = (x: number, y: number) => (1 - x) ** 2 + 100 * (y - x * x) ** 2;

/** Over −2 to 2 on both axes. */
function gridOf(size: number, f: (x: number, y: number) => number): Grid {
  const at = (index: number) => 4 * index / (size - 1) - 2;
  const loss = Float64Array.from({ length: size * size }, (_, node) => f(at(node % size), at(Math.floor(node / size))));
  const [low, high] = [Math.min(...loss), Math.max(...loss)];
  const height = loss.map((one) => Math.log1p(one - low) / Math.log1p(high - low));
  return { type: "grid", window: [[-2, 2], [-2, 2]], size, loss, height };
}

const pairs = (shares: number[]) =>
  shares.flatMap((share, i) => i % 2 || Number.isNaN(share) ? [] : [[4 * share - 2, 4 * shares[i + 1] - 2]]);
const pieces = (points: number[]) => points.filter(Number.isNaN).length / 2;

Deno.test("a contour in a valley narrower than a cell is one ring, at its level", () => {
  const { loss, size } = gridOf(101, rosenbrock);
  const [{ line }] = isolines(loss, size, [0.15]);
  equal(pieces(line), 1);
  ok(pairs(line).every(([x, y]) => Math.abs(rosenbrock(x, y) - 0.15) < 0.03));
  const xs = pairs(line).map(([x]) => x);
  ok(Math.abs(Math.min(...xs) - (1 - 0.15 ** 0.5)) < 0.02 && Math.abs(Math.max(...xs) - (1 + 0.15 ** 0.5)) < 0.03);
});

Deno.test("a cliff makes no ripples, and ground without a value is left out", () => {
  const cliff = gridOf(41, (x) => x > 0.05 ? 1 : 0);
  equal(isolines(cliff.loss, 41, [-0.001, 0.5, 1.001]).map(({ line }) => pieces(line)), [0, 1, 0]);
  const [whole] = isolines(gridOf(41, (x) => Math.sqrt(x)).loss, 41, [-Infinity]);
  ok(whole.area.length && pairs(whole.area).every(([x]) => x >= 0) && !whole.line.length);
});

Deno.test("levels and ticks are round, and are printed whole", () => {
  equal([roundest(-1, 3), roundest(87, 131), roundest(0.0123, 0.0161), roundest(-78.34, -78.32)], [
    0,
    100,
    0.015,
    -78.32,
  ]);
  equal(evenTicks([-0.31, 0.31], 7), [-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3]);
  equal([-78.332, 1e-4, -2.5e7, 0].map(formatRound), ["−78.332", "10⁻⁴", "−2.5×10⁷", "0"]);
  const { levels } = reliefOf(gridOf(101, rosenbrock));
  ok(levels.length > 12 && levels.every((level, i) => level === +level.toPrecision(2) && !(level <= levels[i - 1])));
});

Deno.test("heights are linear unless a wall would hide the rest, and never the log of a negative loss", () => {
  const steep = (x: number, y: number) => Math.exp(2 * (x * x + y * y));
  const grids = [rosenbrock, steep, (x: number, y: number) => steep(x, y) - 5].map((f) => gridOf(41, f));
  equal(grids.map((grid) => heightsFor(grid, null)), ["linear", "log", "compressed"]);
  equal(grids.map((grid) => heightsFor(grid, "log")), ["log", "log", "compressed"]);
  const { of, ticks } = heightScale(grids[1], "log");
  ok(ticks.includes(1000) && Math.abs(of(Math.exp(8)) - 0.5) < 1e-12);
});
