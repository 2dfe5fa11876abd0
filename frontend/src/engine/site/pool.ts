/** Shares the tiles of a site's maps among Workers. `talweg/site/in_browser/maps.py` orders them. */

import { endsOf, type Tile } from "./tile.ts";

/** With more than two cores, one is left to the page. */
export const WORKERS = Math.min(Math.max(navigator.hardwareConcurrency - 1, 2), 8);

const waiting = new Set<{ tile: Tile; isWanted(): boolean; settle(ends?: Float64Array[]): void }>();
const idle: Worker[] = [];
let [started, hasFailed] = [0, false];

function dispatch(): void {
  for (const order of waiting) {
    const isFit = order.isWanted() && !hasFailed;
    if (isFit && !idle.length && started === WORKERS) continue;
    waiting.delete(order);
    if (!isFit) {
      order.settle();
      continue;
    }
    const worker = idle.pop() ??
      (started++, new Worker(new URL("./tile.worker.ts", import.meta.url), { type: "module" }));
    worker.onmessage = ({ data }) => (idle.push(worker), order.settle(data), dispatch());
    worker.onerror = (event) => (event.preventDefault(), hasFailed = true, order.settle(), dispatch());
    worker.postMessage(order.tile);
  }
}

/** `ends` computes the tile on this thread if no Worker has, so a caller that cannot wait for `ready` need not. */
export function ordered(tile: Tile, isWanted: () => boolean) {
  let resolve: () => void;
  const ready = new Promise<void>((given) => resolve = given);
  let ends: Float64Array[] | undefined;
  const order = { tile, isWanted, settle: (found?: Float64Array[]) => (ends = found, resolve()) };
  waiting.add(order);
  queueMicrotask(dispatch);
  return { ready, ends: () => (waiting.delete(order), resolve(), ends ?? endsOf(tile)) };
}
