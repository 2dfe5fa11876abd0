import { deepStrictEqual as equal, ok } from "node:assert";
import type { Window } from "../geometry.ts";
import { PALETTES } from "../state/theme.ts";
import { bestGrid, filling, flatFrame, linePoints, pointUnder, shapedLike } from "./frame.ts";
import { levelLine } from "./levelLine.ts";
import { panned, zoomed } from "./window.ts";

const SHEET = { width: 220, height: 120, rem: 16, palette: PALETTES.light };
const frame = flatFrame(SHEET, { left: 10, top: 10, width: 200, height: 100 }, [[-2, 2], [0, 1]]);

Deno.test("a frame puts its window on its box, and finds it again", () => {
  equal([frame.project(-2, 1), frame.project(2, 0), frame.locate(110, 35)], [[10, 10], [210, 110], [0, 0.75]]);
  equal(pointUnder(frame, [5, 50]), null);
});

Deno.test("a filled window has equal scales and holds the one that was asked for", () => {
  equal(filling([[0, 2], [0, 2]], frame.box), [[-1, 3], [0, 2]]);
  equal(shapedLike([[0, 3], [0, 3]], frame.box), { left: 60, top: 10, width: 100, height: 100 });
});

Deno.test("a line is cut where it leaves, and lifts the pen until it is back", () => {
  equal(linePoints(frame, [0, 4, 4, 0], [0.5, 0.5, 0.25, 0.25]).slice(-8), [210, 60, NaN, NaN, 210, 85, 110, 85]);
  equal(linePoints(frame, [0, 2], [0, 1], 0, 0.5), [110, 110, 160, 60]);
});

Deno.test("a pan and a zoom keep the point under the pointer, and a zoom stops before rounding", () => {
  const on = (window: Window) => flatFrame(SHEET, frame.box, window);
  equal(on(zoomed(frame.window, frame, 0.5, [60, 35])).locate(60, 35), frame.locate(60, 35));
  equal(on(panned(frame.window, frame, [110, 60], [60, 35])).locate(110, 60), frame.locate(60, 35));
  equal(zoomed(frame.window, frame, 1e-20), frame.window);
});

Deno.test("a level line of a cone is a circle", () => {
  const points = levelLine(21, 21, (node) => Math.hypot(node % 21 - 10, Math.floor(node / 21) - 10) - 6.5);
  const radii = points.flatMap((x, at) => at % 2 || Number.isNaN(x) ? [] : Math.hypot(x - 10, points[at + 1] - 10));
  ok(radii.length > 80 && radii.every((radius) => Math.abs(radius - 6.5) < 0.03));
});

Deno.test("cells tile a box in the shape that suits them", () => {
  const { columns, rows } = bestGrid(4, (columns, rows) => ({ size: Math.min(400 / columns, 100 / rows) }));
  equal([columns, rows], [4, 1]);
});
