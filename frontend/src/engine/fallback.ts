/** A server's engine, with the page's own beside it for while the server is slow or gone. The first to answer is heard. */

import { computed, effect, type ReadonlySignal, untracked } from "@preact/signals";
import type { Failure } from "../generated.ts";
import { type Channel, type Engine, isLast, type Shown } from "./engine.ts";

const PATIENCE_MS = 1500;
/** Others may take a sound server longer than that, and the page longer still. */
const QUICK = ["describe", "paths", "grid", "floor", "step"];

/** Only a formula's fault is certain. The page may lack whatever else it refuses. */
const waitsForServer = ({ span }: Failure) => !span;

interface Turn {
  number: number;
  heard?: Channel;
  askOwn(): void;
}

/** `standby` is null until the page has its own engine. */
export function withFallback(server: Engine, standby: ReadonlySignal<Engine | null>): Engine {
  const isLost = () => server.status.peek() === "lost";
  /** For each request that is the newest of its job and unanswered, what hands it to the page's own engine. */
  const unfinished = new Set<Turn>();
  let [isSlow, lastNumber] = [false, 0];
  const isAlone = computed(() => server.status.value === "lost" && !!standby.value);
  effect(() => {
    if (isAlone.value) untracked(() => unfinished.forEach((turn) => (turn.heard = undefined, turn.askOwn())));
  });

  function channel(shown: Shown): Channel {
    const far = server.channel(shown);
    let near: Channel | undefined;
    /** By job: its newest request, the newest that has been heard, and when the server last spoke. */
    const [newest, lastHeard, spoke] = [new Map<string, Turn>(), new Map<string, number>(), new Map<string, number>()];
    const drop = (job: string) => (unfinished.delete(newest.get(job)!), near?.cancel(job));

    const request: Channel["request"] = (job, question, receive) => {
      const own = () => near ??= standby.peek()?.channel(shown);
      const sent = Date.now();
      let isAsked = false;
      const turn: Turn = {
        number: ++lastNumber,
        askOwn: () => (isAsked = true, own()?.request(job, question, (message) => hear(near!, message))),
      };
      function hear(from: Channel, message: { type: string }): void {
        if (from === near && message.type === "failure" && waitsForServer(message as Failure)) return;
        if ((turn.heard ??= from) !== from || turn.number < (lastHeard.get(job) ?? 0)) return;
        lastHeard.set(job, turn.number);
        if (isLast(message) && unfinished.delete(turn) && isAsked) (isLost() ? far : near)?.cancel(job);
        receive(message);
      }
      drop(job);
      newest.set(job, turn);
      unfinished.add(turn);
      far.request(job, question, (message) => {
        spoke.set(job, Date.now());
        if (Date.now() - sent < PATIENCE_MS) isSlow = false;
        hear(far, message);
      });
      /** In a drag each request replaces the last, so it is the job's silence that counts. */
      function waitFrom(since: number): void {
        setTimeout(() => {
          const latest = newest.get(job)!;
          if (latest.heard || !unfinished.has(latest)) return;
          if ((spoke.get(job) ?? 0) >= since || !standby.peek()) return latest === turn && waitFrom(Date.now());
          if (!isSlow || latest === turn) latest.askOwn();
          isSlow = true;
        }, PATIENCE_MS);
      }
      if (isLost() || (isSlow && QUICK.includes(job))) turn.askOwn();
      else if (QUICK.includes(job)) waitFrom(sent);
    };
    return { ...far, request, cancel: (job) => (drop(job), far.cancel(job)) };
  }

  const status = computed(() =>
    standby.value?.status.value === "loading" ? "loading" : isAlone.value ? "alone" : server.status.value
  );
  return { ...server, status, channel };
}
