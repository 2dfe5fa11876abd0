/** A square grid with `factor` times as many cells each way, by Catmull-Rom splines through its nodes. */
export function refined(grid: Float32Array, size: number, factor: number): Float32Array {
  const fine = (size - 1) * factor + 1;
  /** Refines each row, and gives it as a column. */
  function pass(from: Float32Array): Float32Array {
    const rows = from.length / size;
    const to = new Float32Array(rows * fine);
    for (let at = 0; at < fine; at++) {
      const cell = Math.min(Math.floor(at / factor), size - 2);
      const t = at / factor - cell;
      for (let row = 0, node = cell; row < rows; row++, node += size) {
        const b = from[node], c = from[node + 1];
        const a = cell > 0 ? from[node - 1] : 2 * b - c;
        const d = cell < size - 2 ? from[node + 2] : 2 * c - b;
        to[at * rows + row] = b + t / 2 * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)));
      }
    }
    return to;
  }
  return factor > 1 ? pass(pass(grid)) : grid;
}
