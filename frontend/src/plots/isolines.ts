/**
 * Contours of a square grid. The loss is smooth even where a valley is narrower than a cell, so it is interpolated by
 * cubics on a finer grid, and traced there.
 */

import simplify from "simplify-js";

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

/** Fills the cell that begins at `values[at]`. The bend is limited, so that a crease or a cliff makes no ripples. */
function fillCell(
  values: Float64Array,
  at: number,
  stride: number,
  isFirst: boolean,
  isLast: boolean,
): void {
  const far = FINER * stride;
  const here = values[at], next = values[at + far];
  let before = values[at - (isFirst ? 0 : far)] - 2 * here + next;
  let after = here - 2 * next + values[at + (isLast ? 0 : 2 * far)];
  if (isFirst) before = after;
  if (isLast) after = before;
  const most = before * after > 0 ? 2 * Math.min(Math.abs(before), Math.abs(after)) : 0;
  for (let part = 1; part < FINER; part++) {
    const t = part / FINER;
    const bend = most && Math.max(-most, Math.min(most, before + (after - before) * (1 + t) / 3));
    values[at + part * stride] = here + t * (next - here) - t * (1 - t) / 2 * bend;
  }
}

/** The finer grid, `width` nodes across, inside a border of NaN. */
function refined(loss: ArrayLike<number>, size: number, width: number): Float64Array {
  const values = new Float64Array(width * width).fill(NaN);
  for (let row = 0; row < size; row++) {
    const first = (1 + FINER * row) * width + 1;
    for (let column = 0; column < size; column++) {
      if (Number.isFinite(loss[row * size + column])) values[first + FINER * column] = loss[row * size + column];
    }
    for (let cell = 0; cell < size - 1; cell++) fillCell(values, first + FINER * cell, 1, !cell, cell === size - 2);
  }
  for (let cell = 0; cell < size - 1; cell++) {
    const first = (1 + FINER * cell) * width;
    for (let column = 1; column < width - 1; column++) {
      fillCell(values, first + column, width, !cell, cell === size - 2);
    }
  }
  return values;
}

/** One for each of at most 31 rising levels. A level of −∞ gives all the ground that has a value. */
export function isolines(loss: ArrayLike<number>, size: number, levels: number[]): Contour[] {
  const width = FINER * (size - 1) + 3;
  const values = refined(loss, size, width);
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
