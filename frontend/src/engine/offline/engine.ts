/** The offline engine: it answers from the package of the scene that a figure shows, and never from a server. */

import { batch, computed, signal } from "@preact/signals";
import type { Description, Scene } from "../../generated.ts";
import { sameJson, valueAtPath } from "../../json.ts";
import type { Channel, Engine, Question, Shown } from "../engine.ts";
import { decodeFrame } from "../wire.ts";
import { fitted } from "./fitting.ts";
import { type Answers, type LiveJob, pump, Refusal } from "./live.ts";
import type { Package } from "./package.ts";
import { background } from "./worker.ts";

const holds = (values: Record<string, unknown>, whole: unknown) =>
  Object.entries(values).every(([path, value]) => sameJson(valueAtPath(whole, path), value));

/** The first package that can compute the draft. */
function fitting(draft: unknown, from: Package[], has3d: boolean): [Package, Scene] {
  const own = from.find((one) => one.owns(draft));
  if (own) return [own, own.description.scene];
  const refusals = [];
  for (const one of new Set(from)) {
    try {
      return [one, fitted(draft, one, has3d)];
    } catch (refusal) {
      refusals.push(refusal);
    }
  }
  throw refusals[0];
}

export interface LiveJobs {
  /** Quick ones, by job. */
  jobs: Record<string, LiveJob>;
  /** Long ones, by the `handler` in their layout, and the Worker that has them too. */
  handlers: Record<string, LiveJob>;
  startWorker(): Worker;
}

export function offlineEngine(packages: Package[], live: LiveJobs, has3d: boolean): Engine {
  /** By description, so that undo goes back to the right package too. */
  const origins = new WeakMap<Description, Package>();
  const inBackground = background(live.startWorker);

  function channel(shown: Shown): Channel {
    const current = computed(() => origins.get(shown()!) ?? packages[0]);
    /** By job, what stops it. */
    const running = new Map<string, () => void>();

    function* answers(job: string, question: Question, from: Package, handle?: LiveJob): Answers {
      if (job === "describe") {
        const [origin, scene] = fitting(question.scene, [from, ...packages], has3d);
        const description = { ...origin.description, scene };
        origins.set(description, origin);
        yield description;
      } else if (handle) yield* handle(from, question.scene as Scene, question.ask as never, job);
      else {
        const recording = from.recordings(job).find(({ when }) => holds(when, question));
        if (!recording) throw new Refusal("", "This was not saved with the figure.");
        yield* decodeFrame(recording.messages as Uint8Array);
      }
    }

    function cancel(job: string): void {
      running.get(job)?.();
      running.delete(job);
    }

    return {
      request(job, question, receive) {
        cancel(job);
        const from = current.peek();
        const handler = from.layout<{ handler?: string } | undefined>(job)?.handler;
        const handle = handler ? live.handlers[handler] : from.isLive(job) ? live.jobs[job] : undefined;
        const here = () =>
          pump(() => answers(job, question, from, handle), () => running.get(job) === stop, receive, batch);
        const task = { job, handler: handler!, scene: question.scene as Scene, ask: question.ask };
        const stop = handler ? inBackground(from.carried, task, receive, here) : () => {};
        running.set(job, stop);
        if (!handler) here();
      },
      cancel,
      // "describe" is answered but not offered: it can change numbers, and cannot add a run or a surface.
      offers: (job) => current.value.isLive(job) || current.value.recordings(job).length > 0,
      editable: () => current.value.editable,
      whyRecorded: () => current.value.whyRecorded,
    };
  }

  return { status: signal("ready"), unanswered: signal(0), has3d, channel };
}
