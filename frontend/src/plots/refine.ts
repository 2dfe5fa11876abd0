/** Finer square grids, by cubics through the nodes. */

/** Fills the cell that begins at `values[at]`. The bend is limited, so that a crease or a cliff makes no ripples. */
function fillCell(values: Float64Array, at: number, stride: number, factor: number, isFirst: boolean, isLast: boolean) {
  const far = factor * stride;
  const here = values[at], next = values[at + far];
  let before = values[at - (isFirst ? 0 : far)] - 2 * here + next;
  let after = here - 2 * next + values[at + (isLast ? 0 : 2 * far)];
  if (isFirst) before = after;
  if (isLast) after = before;
  const most = before * after > 0 ? 2 * Math.min(Math.abs(before), Math.abs(after)) : 0;
  for (let part = 1; part < factor; part++) {
    const t = part / factor;
    const bend = most && Math.max(-most, Math.min(most, before + (after - before) * (1 + t) / 3));
    values[at + part * stride] = here + t * (next - here) - t * (1 - t) / 2 * bend;
  }
}

/** With `factor` times as many cells each way, inside a border of NaN that is `border` nodes wide. */
export function refined(grid: ArrayLike<number>, size: number, factor: number, border = 0): Float64Array {
  const width = factor * (size - 1) + 1 + 2 * border;
  const values = new Float64Array(width * width).fill(NaN);
  for (let row = 0; row < size; row++) {
    const first = (border + factor * row) * width + border;
    for (let column = 0; column < size; column++) {
      if (Number.isFinite(grid[row * size + column])) values[first + factor * column] = grid[row * size + column];
    }
    for (let cell = 0; cell < size - 1; cell++) {
      fillCell(values, first + factor * cell, 1, factor, !cell, cell === size - 2);
    }
  }
  for (let cell = 0; cell < size - 1; cell++) {
    const first = (border + factor * cell) * width;
    for (let column = border; column < width - border; column++) {
      fillCell(values, first + column, width, factor, !cell, cell === size - 2);
    }
  }
  return values;
}
