/** A video's frames, each drawn for its own step, however long that takes. */

import type { Mark } from "../../plots/marks.ts";
import { blankCanvas, paint } from "../../plots/paint.ts";
import type { Figure } from "../../state/figure.ts";
import type { Renderer } from "./renderer.ts";
import type { Settings, Watch } from "./settings.ts";

/** How long the last frame stays, so that a looping video shows where the runs end. */
export const HOLD_SECONDS = 1;

export interface Film {
  size: [number, number];
  /** The RGBA pixels of the frame at a share of the way through. */
  draw(share: number): Promise<Uint32Array>;
  frames(perSecond: number): AsyncGenerator<{ pixels: Uint32Array; index: number; last: boolean }>;
}

export function filmOf(
  figure: Figure,
  { size, scale, shoot }: Renderer,
  settings: Settings,
  { progress }: Watch,
): Film {
  const { steps, view } = figure;
  const [context, groundContext] = [blankCanvas(...size), blankCanvas(...size)];
  groundContext.scale(scale, scale);
  const end = settings.step ?? steps.peek();
  const seconds = settings.seconds ?? Math.min(60, Math.max(1, 10 / view.peek().speed));
  let painted: Mark[] | undefined;

  async function draw(share: number): Promise<Uint32Array> {
    const { ground, moving } = await shoot(share * end);
    if (ground !== painted) paint(groundContext, painted = ground);
    context.resetTransform();
    context.drawImage(groundContext.canvas, 0, 0);
    context.scale(scale, scale);
    paint(context, moving);
    return new Uint32Array(context.getImageData(0, 0, ...size).data.buffer);
  }

  async function* frames(perSecond: number) {
    const count = Math.max(1, Math.round(seconds * perSecond));
    for (let index = 0; index <= count; index++) {
      yield { pixels: await draw(index / count), index, last: index === count };
      progress?.(index / count);
    }
  }

  return { size, draw, frames };
}
