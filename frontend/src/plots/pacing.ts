/** When to redraw. */

import { effect } from "@preact/signals";

/** Run `draw` on the next display frame after a signal that it read has changed. It computes nothing before then. */
export function onFrames(draw: () => void): { redraw: () => void; stop: () => void } {
  let [frame, isDue] = [0, false];
  let unwatch = () => {};
  function redraw(): void {
    isDue = true;
    frame ||= requestAnimationFrame(drawIfDue);
  }
  function drawIfDue(): void {
    // The next frame is booked now. A change made earlier in that frame, as in playback, would otherwise miss it.
    frame = isDue ? requestAnimationFrame(drawIfDue) : 0;
    if (!isDue) return;
    isDue = false;
    unwatch();
    let drawn = false;
    // The second run reads nothing, so one change is all that it hears of.
    unwatch = effect(() => drawn ? redraw() : (drawn = true, draw()));
  }
  redraw();
  return { redraw, stop: () => (unwatch(), cancelAnimationFrame(frame)) };
}

/** Wrap slow work so that it takes only the newest argument, and leaves the page as much time as it took. */
export function paced<Argument>(work: (argument: Argument) => Promise<void>): (argument: Argument) => void {
  let waiting: [Argument] | null = null;
  let busy = false;
  return async (argument) => {
    waiting = [argument];
    if (busy) return;
    busy = true;
    try {
      while (waiting) {
        const [newest] = waiting;
        const began = performance.now();
        waiting = null;
        await work(newest);
        await new Promise((resolve) => setTimeout(resolve, Math.min(100, performance.now() - began)));
      }
    } finally {
      busy = false;
    }
  };
}
