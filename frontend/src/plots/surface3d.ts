/** The surface in 3D. Plotly draws and lights it; all else is marks, seen through the same camera. */

import type { Grid } from "../generated.ts";
import { axes3d } from "./axes3d.ts";
import { cameraOn, FLOOR, orbited, type Vector } from "./camera.ts";
import { colorScale, scaleRoom } from "./colorScale.ts";
import { contoursOf, groundMarks, nodes, valueOn } from "./contours.ts";
import { boxWithin, type Frame, type Sheet, span } from "./frame.ts";
import { type Heights, heightScale, reliefOf, through } from "./heights.ts";
import { toolsRoom } from "./labels.ts";
import { boxPath, type Mark } from "./marks.ts";
import { memoized } from "./memo.ts";
import { type Backdrop, baseLayout } from "./plotly.ts";

export interface View3d {
  eye: Vector;
  heights: Heights;
  /** The ground's width over its depth. */
  shape: number;
  names: [string, string];
  /** In rem, left free above it. */
  headroom: number;
}

const HEIGHT_TITLES = { linear: "loss", log: "loss, log scale", compressed: "loss, compressed" };
/** A contour is tested for being hidden at least this often, as a share of the ground's side. */
const STRIDE = 0.005;
const RIM = [0, 0, 1, 0, 1, 1, 0, 1, 0, 0];

export const hasWebGL = (() => {
  let known: boolean | undefined;
  return () => {
    if (known !== undefined) return known;
    const context = document.createElement("canvas").getContext("webgl");
    context?.getExtension("WEBGL_lose_context")?.loseContext();
    return known = context !== null;
  };
})();

/** The same rows each time, so that Plotly can tell that they have not changed. Shades are those of the 2D map. */
const meshOf = memoized((grid: Grid, heights: Heights) => {
  const { size, loss, window } = grid;
  const { low, high, levels } = reliefOf(grid);
  const scale = heightScale(grid, heights);
  const shadeOf = through([low, ...levels, high], [0, ...levels.map((_, band) => (band + 0.5) / levels.length), 1]);
  const [field, shades] = [scale.of, shadeOf].map((of) =>
    Float32Array.from(loss, (one) => Number.isFinite(one) ? of(one) : NaN)
  );
  const rows = (all: Float32Array) =>
    Array.from({ length: size }, (_, row) => all.subarray(row * size, (row + 1) * size));
  const [x, y] = window.map((ends) => nodes(ends, size));
  return { scale, field, mesh: { x, y, z: rows(field), surfacecolor: rows(shades.map((shade) => shade || 0)) } };
});

/** Lines given as shares of the ground's sides, laid on the surface, as far as they can be seen. */
function draped({ project, hides }: Frame, grid: Grid, lines: number[][]): number[] {
  const [xs, ys] = grid.window;
  const points: number[] = [];
  for (const line of lines) {
    for (let i = 0; i < line.length; i += 2) {
      const [across, up] = [line[i - 2] - line[i] || 0, line[i - 1] - line[i + 1] || 0];
      const parts = Math.ceil(Math.hypot(across, up) / STRIDE) || 1;
      for (let left = parts - 1; left >= 0; left--) {
        const x = xs[0] + (line[i] + across * left / parts) * span(xs);
        const y = ys[0] + (line[i + 1] + up * left / parts) * span(ys);
        points.push(...hides!(x, y) || Number.isNaN(valueOn(grid, grid.loss, x, y)) ? [NaN, NaN] : project(x, y));
      }
    }
  }
  return points;
}

/** The contours, and the rim, which sets the surface off from the floor. */
function surfaceLines(frame: Frame, grid: Grid): Mark[] {
  const { palette, rem } = frame;
  const contours = draped(frame, grid, contoursOf(grid).map(({ line }) => line));
  return [
    { kind: "line", points: contours, color: palette.contour, width: rem / 18 },
    { kind: "line", points: draped(frame, grid, [RIM]), color: palette.muted, width: rem / 16, opacity: 0.8 },
  ];
}

export function backdrop3d(sheet: Sheet, grid: Grid, { eye, heights, shape, names, headroom }: View3d): Backdrop {
  const { palette } = sheet;
  const { scale, field, mesh } = meshOf(grid, heights);
  const { right, bottom } = scaleRoom(sheet);
  const box = boxWithin(sheet, 0, headroom, right && right + 0.6, bottom && bottom + 1.2);
  const camera = cameraOn(sheet, box, grid, field, shape, orbited(eye, 0, 0));
  const { frame, place, size, toward } = camera;
  const { walls, axes, taken } = axes3d(camera, scale, [...names, HEIGHT_TITLES[heights]]);
  const floor = groundMarks({ ...frame, project: (x, y) => place(x, y, FLOOR) }, grid, 0.45);
  const within = (marks: Mark[]): Mark => ({ kind: "group", marks, clip: boxPath(box) });

  const xyz = ([x, y, z]: number[], times = 1) => ({ x: x * times, y: y * times, z: z * times });
  const axis = (range: number[]) => ({ range: [...range], visible: false });
  const surface = {
    type: "surface",
    ...mesh,
    cmin: 0,
    cmax: 1,
    colorscale: [[0, palette.low], [1, palette.high]],
    showscale: false,
    hoverinfo: "skip",
    lighting: { ambient: 0.74, diffuse: 0.32, specular: 0.04, roughness: 0.8, fresnel: 0 },
    lightposition: { x: -1e4, y: 2e4, z: 0 },
  };
  const scene = {
    xaxis: axis(grid.window[0]),
    yaxis: axis(grid.window[1]),
    zaxis: axis([FLOOR, 1]),
    aspectmode: "manual",
    // Without perspective, Plotly's view is two units high.
    aspectratio: xyz(size, 2 / box.height),
    camera: { eye: xyz(toward, 10), center: xyz([0, 0, 0]), up: xyz([0, 0, 1]), projection: { type: "orthographic" } },
    dragmode: false,
    hovermode: false,
  };
  return {
    frame: { ...frame, taken: [toolsRoom(frame), ...taken] },
    data: [surface],
    layout: { ...baseLayout(frame), scene },
    under: [within([...floor, ...walls])],
    over: [within([...surfaceLines(frame, grid), ...axes]), ...colorScale(frame, grid).marks],
  };
}
