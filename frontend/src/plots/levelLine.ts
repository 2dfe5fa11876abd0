/** Where a field on a grid changes sign, as segments in nodes (marching squares). */
export function levelLine(columns: number, rows: number, field: (node: number) => number): number[] {
  const points: number[] = [];
  const corners = [[0, 0], [1, 0], [1, 1], [0, 1]];
  for (let row = 0; row < rows - 1; row++) {
    for (let column = 0; column < columns - 1; column++) {
      const first = row * columns + column, isUp = field(first) > 0;
      if (
        field(first + 1) > 0 === isUp && field(first + columns) > 0 === isUp && field(first + columns + 1) > 0 === isUp
      ) continue;
      const values = corners.map(([across, up]) => field((row + up) * columns + column + across));
      let crossings = 0;
      corners.forEach(([x, y], side) => {
        const [here, next, [toX, toY]] = [values[side], values[(side + 1) % 4], corners[(side + 1) % 4]];
        if (here > 0 === next > 0) return;
        const share = here / (here - next);
        points.push(column + x + share * (toX - x), row + y + share * (toY - y));
        if (++crossings % 2 === 0) points.push(NaN, NaN);
      });
    }
  }
  return points;
}
