/** The surface in 3D. Plotly draws it; paths are projected through the same camera onto the overlay. */

import type { Grid } from "../generated.ts";
import type { Point } from "../geometry.ts";
import { heightAt, LEVELS, nodes } from "./contours.ts";
import { boxWithin, type Frame, type Sheet, span } from "./frame.ts";
import { memoized } from "./memo.ts";
import { type Backdrop, baseLayout } from "./plotly.ts";

export type Vector = [number, number, number];

export const DEFAULT_EYE: Vector = [0.32, -1.08, 1.32];
/** The box that the surface fills, which Plotly centres on the origin. */
const SIZE: Vector = [1, 1, 0.32];
const LOOK_AT: Vector = [0, 0, -0.16];
const HALF_FIELD = Math.tan(Math.PI / 8);
const MESH = 101;

export const hasWebGL = (() => {
  let known: boolean | undefined;
  return () => {
    if (known !== undefined) return known;
    const context = document.createElement("canvas").getContext("webgl");
    context?.getExtension("WEBGL_lose_context")?.loseContext();
    return known = context !== null;
  };
})();

const dot = (a: Vector, b: Vector) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (
  a: Vector,
  b: Vector,
): Vector => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
const scaled = (a: Vector, by: number) => a.map((part) => part * by) as Vector;
const plus = (a: Vector, b: Vector, times = 1) => a.map((part, axis) => part + times * b[axis]) as Vector;
const unit = (a: Vector) => scaled(a, 1 / Math.hypot(...a));

/** The camera after a drag in pixels and a zoom. It stays above the ground. */
export function orbited(eye: Vector, dx: number, dy: number, zoom = 1): Vector {
  const distance = Math.min(5, Math.max(0.9, Math.hypot(...eye) * zoom));
  const turn = Math.atan2(eye[1], eye[0]) - dx / 200;
  const tilt = Math.min(1.5, Math.max(0.05, Math.atan2(eye[2], Math.hypot(eye[0], eye[1])) + dy / 200));
  const direction: Vector = [Math.cos(turn) * Math.cos(tilt), Math.sin(turn) * Math.cos(tilt), Math.sin(tilt)];
  return scaled(direction, distance).map((part) => +part.toFixed(4)) as Vector;
}

function frame3d(sheet: Sheet, grid: Grid, eye: Vector): Frame {
  const { window } = grid;
  const forward = unit(plus(LOOK_AT, eye, -1));
  const right = unit(cross(forward, [0, 0, 1]));
  const up = cross(right, forward);
  const focal = sheet.height / 2 / HALF_FIELD;
  const groundLevel = (x: number, y: number) => (heightAt(grid, x, y) - 0.5) * SIZE[2];
  const dataAt = (place: Vector) =>
    [0, 1].map((axis) => window[axis][0] + (place[axis] / SIZE[axis] + 0.5) * span(window[axis])) as Point;
  return {
    ...sheet,
    window,
    box: boxWithin(sheet, 0, 0, 0, 0),
    flat: false,
    project(x, y) {
      const ray: Vector = [
        ((x - window[0][0]) / span(window[0]) - 0.5) * SIZE[0] - eye[0],
        ((y - window[1][0]) / span(window[1]) - 0.5) * SIZE[1] - eye[1],
        groundLevel(x, y) - eye[2],
      ];
      const scale = focal / Math.max(0.01, dot(ray, forward));
      return [sheet.width / 2 + scale * dot(ray, right), sheet.height / 2 - scale * dot(ray, up)];
    },
    // Follow the line of sight until it passes through the ground.
    locate(px, py) {
      const sight = plus(plus(forward, right, (px - sheet.width / 2) / focal), up, (sheet.height / 2 - py) / focal);
      let side = 0;
      for (let depth = Math.max(0, Math.hypot(...eye) - 1); depth < Math.hypot(...eye) + 1; depth += 0.001) {
        const place = plus(eye, sight, depth);
        const over = Math.abs(place[0]) <= SIZE[0] / 2 && Math.abs(place[1]) <= SIZE[1] / 2;
        const nextSide = over ? Math.sign(place[2] - groundLevel(...dataAt(place))) || -side : 0;
        if (side * nextSide < 0) return dataAt(place);
        side = nextSide;
      }
      return null;
    },
  };
}

const meshOf = memoized((grid: Grid) => {
  const stride = Math.ceil(grid.size / MESH);
  const kept = Array.from({ length: Math.ceil(grid.size / stride) }, (_, index) => index * stride);
  const [x, y] = grid.window.map((ends) => nodes(ends, grid.size)).map((all) => kept.map((index) => all[index]));
  return { x, y, z: kept.map((row) => kept.map((column) => grid.height[row * grid.size + column])) };
});

export function backdrop3d(sheet: Sheet, grid: Grid, givenEye: Vector, names: [string, string]): Backdrop {
  const { palette } = sheet;
  // The field of view is vertical, so a narrow figure stands further back.
  const eye = scaled(orbited(givenEye, 0, 0), Math.max(1, 1.25 * sheet.height / sheet.width));
  const xyz = ([x, y, z]: Vector) => ({ x, y, z });
  const axis = (index: number) => ({
    range: [...grid.window[index]],
    title: { text: names[index] },
    nticks: 5,
    gridcolor: palette.rule,
    zeroline: false,
    showspikes: false,
  });
  const surface = {
    type: "surface",
    ...meshOf(grid),
    cmin: 0,
    cmax: 1,
    colorscale: [[0, palette.low], [1, palette.high]],
    showscale: false,
    hoverinfo: "skip",
    lighting: { ambient: 0.82, diffuse: 0.22, specular: 0, fresnel: 0 },
    contours: { z: { show: true, start: 1 / LEVELS, end: 1, size: 1 / LEVELS, color: palette.ridge, width: 1 } },
  };
  const scene = {
    xaxis: axis(0),
    yaxis: axis(1),
    zaxis: { range: [0, 1], visible: false },
    aspectmode: "manual",
    aspectratio: xyz(SIZE),
    camera: { eye: xyz(eye), center: xyz(LOOK_AT), up: xyz([0, 0, 1]) },
    dragmode: false,
    hovermode: false,
  };
  return {
    frame: frame3d(sheet, grid, eye),
    data: [surface],
    layout: { ...baseLayout(sheet), margin: { l: 0, t: 0, r: 0, b: 0 }, scene },
  };
}
