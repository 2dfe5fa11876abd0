/**
 * Contours of a square grid. The loss is smooth even where a valley is narrower than a cell, so it is interpolated by
 * cubics on a finer grid, and traced there.
 */

import simplify from "simplify-js";
import { refined } from "./refine.ts";

const FINER = 4;
/** In fine cells: how far a thinned line may stray, and the shortest ring that is not a speck. */
const [TOLERANCE, SHORTEST] = [0.08, 12];

/** Points are x, y, x, y, … as shares of the grid's sides, and a NaN pair ends each piece. */
export interface Contour {
  /** Encloses the ground at or above the level. */
  area: number[];
  /** Its edge, without the parts where the ground itself ends. */
  line: number[];
}

/** One for each of at most 31 rising levels. A level of −∞ gives all the ground that has a value. */
export function isolines(loss: ArrayLike<number>, size: number, levels: number[]): Contour[] {
  const width = FINER * (size - 1) + 3;
  const values = refined(loss, size, FINER, 1);
  /** How many of the levels each node reaches. */
  const bands = new Uint8Array(values.length);
  for (let node = 0, band = 0; node < values.length; node++) {
    const value = values[node];
    while (band > 0 && !(value >= levels[band - 1])) band--;
    while (band < levels.length && value >= levels[band]) band++;
    bands[node] = band;
  }
  /** A bit for each level that has been traced between a node and the one to its right. */
  const traced = new Uint32Array(values.length);
  const contours = levels.map((): Contour => ({ area: [], line: [] }));

  /** Walks round a ring, with a low node on one hand and a high one on the other. */
  function trace(first: number, index: number): void {
    const pieces: { isEdge: boolean; points: { x: number; y: number }[] }[] = [];
    let low = first, high = first + 1, ahead = width, length = 0;
    do {
      if (high - low === 1) traced[low] |= 1 << index;
      const isEdge = bands[low] === 0 && Number.isNaN(values[low]);
      const share = isEdge ? 0 : (values[high] - levels[index]) / (values[high] - values[low]);
      const across = Math.abs(low - high) === 1, toward = Math.sign(low - high) * share;
      const point = { x: high % width + (across ? toward : 0), y: Math.floor(high / width) + (across ? 0 : toward) };
      if (pieces.at(-1)?.isEdge !== isEdge) pieces.push({ isEdge, points: [] });
      pieces.at(-1)!.points.push(point);
      length++;
      // Where a cell could go either way, the low ground stays joined.
      if (bands[high + ahead] <= index) [low, ahead] = [high + ahead, high - low];
      else if (bands[low + ahead] > index) [high, ahead] = [low + ahead, low - high];
      else [low, high] = [low + ahead, high + ahead];
    } while (low !== first || high !== first + 1);
    if (length < SHORTEST) return;
    if (pieces[0].isEdge === pieces.at(-1)!.isEdge) pieces.at(-1)!.points.push(pieces[0].points[0]);
    const { area, line } = contours[index];
    for (const { isEdge, points } of pieces) {
      for (const { x, y } of simplify(points, TOLERANCE, true)) {
        for (const kept of isEdge ? [area] : [area, line]) kept.push((x - 1) / (width - 3), (y - 1) / (width - 3));
      }
      if (!isEdge) line.push(NaN, NaN);
    }
    area.push(NaN, NaN);
  }

  for (let node = 0; node < values.length - 1; node++) {
    for (let index = bands[node]; index < bands[node + 1]; index++) {
      if (!(traced[node] & 1 << index)) trace(node, index);
    }
  }
  return contours;
}
