/** The 3D view's camera. It has no perspective, so that uprights stay upright and a length is the same everywhere. */

import type { Grid } from "../generated.ts";
import type { Point } from "../geometry.ts";
import { valueOn } from "./contours.ts";
import { type Frame, type Sheet, span } from "./frame.ts";
import type { Box } from "./marks.ts";

export type Vector = [number, number, number];

export const DEFAULT_EYE: Vector = [0.5, -1.17, 1.18];
/** The surface's relief, as a share of the ground's longer side. */
const RELIEF = 0.36;
/** The height of the floor. The surface's own run from 0 to 1. */
export const FLOOR = -0.7;
/** Ground must rise this far above a line of sight to block it, or a slope would hide itself. */
const CLEARANCE = 0.012;
/** The places that a search tries to each side. */
const SEARCH = 24;

const tiltOf = (eye: Vector) => Math.atan2(eye[2], Math.hypot(eye[0], eye[1]));

/** The camera after a drag in pixels and a zoom. It stays above the ground. */
export function orbited(eye: Vector, dx: number, dy: number, zoom = 1): Vector {
  const distance = Math.min(5, Math.max(0.6, Math.hypot(...eye) * zoom));
  const turn = Math.atan2(eye[1], eye[0]) - dx / 200;
  const tilt = Math.min(1.5, Math.max(0.05, tiltOf(eye) + dy / 200));
  const direction = [Math.cos(turn) * Math.cos(tilt), Math.sin(turn) * Math.cos(tilt), Math.sin(tilt)];
  return direction.map((part) => +(part * distance).toFixed(4)) as Vector;
}

export interface Camera {
  frame: Frame;
  /** The pixel of a point at any height. */
  place(x: number, y: number, height: number): Point;
  /** In pixels: the ground's sides, and from the floor to the top. */
  size: Vector;
  /** The unit vector toward the viewer. */
  toward: Vector;
}

/** `shape` is the ground's width over its depth, and `field` the height at each node. */
export function cameraOn(sheet: Sheet, box: Box, grid: Grid, field: Float32Array, shape: number, eye: Vector): Camera {
  const { window, window: [xs, ys] } = grid;
  const [turn, tilt] = [Math.atan2(eye[1], eye[0]), tiltOf(eye)];
  const [cos, sin, level, steep] = [Math.cos(turn), Math.sin(turn), Math.cos(tilt), Math.sin(tilt)];
  const sides = [Math.min(1, shape), Math.min(1, 1 / shape)];
  // It fits whichever way it is turned, and keeps its size meanwhile.
  const [diagonal, usual] = [Math.hypot(...sides), tiltOf(DEFAULT_EYE)];
  const tall = diagonal * Math.sin(usual) + RELIEF * (1 - FLOOR) * Math.cos(usual);
  const fit = Math.max(20, Math.min((box.width - 5.5 * sheet.rem) / diagonal, (box.height - 1.5 * sheet.rem) / tall));
  const unit = Math.round(fit * +(Math.hypot(...DEFAULT_EYE) / Math.hypot(...eye)).toFixed(2));
  const [perX, perY, perHeight] = [unit * sides[0] / span(xs), unit * sides[1] / span(ys), unit * RELIEF];
  const [midX, midY, midHeight] = [(xs[0] + xs[1]) / 2, (ys[0] + ys[1]) / 2, (1 + FLOOR) / 2];
  const [centreX, centreY] = [box.left + box.width / 2, box.top + box.height / 2];

  function place(x: number, y: number, height: number): Point {
    const east = (x - midX) * perX, north = (y - midY) * perY;
    const near = east * cos + north * sin;
    return [centreX + north * cos - east * sin, centreY + near * steep - (height - midHeight) * perHeight * level];
  }

  /** A line of sight's progress toward the viewer for each pixel's length of it. */
  const [dx, dy, rise] = [cos * level / perX, sin * level / perY, steep / perHeight];
  const stride = unit / 150;
  const isOver = (x: number, y: number) => x >= xs[0] && x <= xs[1] && y >= ys[0] && y <= ys[1];

  function isBlocked(x: number, y: number): boolean {
    let height = valueOn(grid, field, x, y) + CLEARANCE;
    while ((height += stride * rise) < 1 && isOver(x += stride * dx, y += stride * dy)) {
      if (valueOn(grid, field, x, y) > height) return true;
    }
    return false;
  }
  /** For each node, once it has been asked about: 1 if it is hidden, and -1 if not. */
  const known = new Int8Array(field.length);
  const [cellX, cellY] = [span(xs) / (grid.size - 1), span(ys) / (grid.size - 1)];

  const frame: Frame = {
    ...sheet,
    window,
    box,
    flat: false,
    project: (x, y) => place(x, y, valueOn(grid, field, x, y) || 0),
    hides(x, y) {
      const column = Math.round((x - xs[0]) / cellX), row = Math.round((y - ys[0]) / cellY);
      return Math.min(column, row) >= 0 && Math.max(column, row) < grid.size &&
        (known[row * grid.size + column] ||= isBlocked(xs[0] + column * cellX, ys[0] + row * cellY) ? 1 : -1) > 0;
    },
    nearest(px, py) {
      let [least, best]: [number, Point] = [Infinity, [midX, midY]];
      // Over all the ground, and then around the best place.
      for (const reach of [0.5, 0.5 / SEARCH]) {
        const [aroundX, aroundY] = best;
        for (let row = -SEARCH; row <= SEARCH; row++) {
          for (let column = -SEARCH; column <= SEARCH; column++) {
            const x = aroundX + column / SEARCH * reach * span(xs), y = aroundY + row / SEARCH * reach * span(ys);
            const at = place(x, y, valueOn(grid, field, x, y)), apart = (at[0] - px) ** 2 + (at[1] - py) ** 2;
            if (apart < least && isOver(x, y)) [least, best] = [apart, [x, y]];
          }
        }
      }
      return best;
    },
    // Follow the line of sight until it passes through the ground.
    locate(px, py) {
      const [right, down] = [px - centreX, py - centreY];
      const x0 = midX + (down * steep * cos - right * sin) / perX,
        y0 = midY + (down * steep * sin + right * cos) / perY;
      const height = midHeight - down * level / perHeight;
      for (let along = unit, above = NaN; along > -unit; along--) {
        const x = x0 + along * dx, y = y0 + along * dy;
        const next = isOver(x, y) ? height + along * rise - valueOn(grid, field, x, y) : NaN;
        if (above * next <= 0) return [x + dx * (next / (next - above) || 0), y + dy * (next / (next - above) || 0)];
        above = next;
      }
      return null;
    },
  };
  const size: Vector = [unit * sides[0], unit * sides[1], perHeight * (1 - FLOOR)];
  return { frame, place, size, toward: [cos * level, sin * level, steep] };
}
