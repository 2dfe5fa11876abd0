/** The three axes round a 3D surface. Their text faces the reader. */

import { formatRound } from "../format.ts";
import type { Point } from "../geometry.ts";
import { type Camera, FLOOR } from "./camera.ts";
import { evenTicks, type HeightScale } from "./heights.ts";
import { overlap } from "./labels.ts";
import { fitted, smallPrint } from "./legend.ts";
import type { Box, Label, Mark } from "./marks.ts";
import { textWidth } from "./paint.ts";

/** `walls` are the lines of equal height behind the surface. `taken` is the room that the text takes. */
export function axes3d(
  { frame, place, size, toward }: Camera,
  scale: HeightScale & { ticks: number[] },
  names: [string, string, string],
): { walls: Mark[]; axes: Mark[]; taken: Box[] } {
  const { box: view, window, rem, palette } = frame;
  const [axes, taken]: [Mark[], Box[]] = [[], []];
  const line = (points: number[], color: string): Mark => ({ kind: "line", points, color, width: rem / 16 });

  /** Centres a label just clear of a pixel, in a direction. One that would be cut or cover another is left out. */
  function write(label: Label, [x, y]: Point, [dx, dy]: Point, gap: number, slides = false): number {
    const [width, height] = [textWidth(label) + 0.2 * rem, 0.95 * rem];
    const reach = Math.abs(dx) * width + Math.abs(dy) * height;
    const box = {
      left: x + dx * (gap + reach / 2) - width / 2,
      top: y + dy * (gap + reach / 2) - height / 2,
      width,
      height,
    };
    if (slides) {
      box.left = Math.max(view.left, Math.min(box.left, view.left + view.width - width));
      box.top = Math.max(view.top, Math.min(box.top, view.top + view.height - height));
    }
    if (overlap(box, view) < 0.98 * width * height || taken.some((other) => overlap(box, other))) return 0;
    taken.push(box);
    axes.push({ ...label, x: box.left + width / 2, y: box.top + height / 2, align: "center", halo: palette.page });
    return reach;
  }

  function tick(value: number, [x, y]: Point, out: Point): number {
    axes.push(line([x, y, x + 0.3 * rem * out[0], y + 0.3 * rem * out[1]], palette.ridge));
    const label = { ...smallPrint(frame, formatRound(value), 0, 0), size: 0.85 * rem, color: palette.muted };
    return write(label, [x, y], out, 0.4 * rem);
  }
  const title = (text: string) => fitted(smallPrint(frame, text, 0, 0), 0.45 * view.width);

  const [near, far] = [1, 0].map((end) => window.map((ends, axis) => ends[toward[axis] > 0 ? end : 1 - end]) as Point);
  const sides: Point[] = [[near[0], far[1]], [far[0], near[1]]];
  const [left, right] = sides.sort((a, b) => place(...a, 0)[0] - place(...b, 0)[0]);

  axes.push(line([...place(...left, FLOOR), ...place(...left, 1)], palette.ridge));
  write(title(names[2]), place(...left, 1), [0, -1], 0.6 * rem, true);
  for (const loss of scale.ticks) tick(loss, place(...left, scale.of(loss)), [-1, 0]);

  for (const axis of [0, 1]) {
    const on = (value: number) => axis ? place(near[0], value, FLOOR) : place(value, near[1], FLOOR);
    const [from, to] = window[axis].map(on);
    const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
    const down = Math.sign(to[0] - from[0]) / length;
    const out: Point = [(from[1] - to[1]) * down, (to[0] - from[0]) * down];
    axes.push(line([...from, ...to], palette.ridge));
    if (length < 2.5 * rem) continue;
    const values = evenTicks(window[axis], Math.max(3, Math.min(7, size[axis] / rem / 3)));
    const reach = Math.max(0, ...values.map((value) => tick(value, on(value), out)));
    const middle = on((window[axis][0] + window[axis][1]) / 2);
    // Where the whole title has no room, its name may.
    [names[axis], names[axis].split(": ")[0]].some((text) => write(title(text), middle, out, reach + 0.6 * rem, true));
  }

  const level = (height: number) => [...[left, far, right].flatMap((corner) => place(...corner, height)), NaN, NaN];
  const walls = [line(scale.ticks.flatMap((loss) => level(scale.of(loss))), palette.rule)];
  return { walls, axes, taken };
}
