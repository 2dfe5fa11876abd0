/** The offline engine: it answers from the package of the scene that a figure shows, and never from a server. */

import { batch, computed, signal } from "@preact/signals";
import type { Description, Scene } from "../../generated.ts";
import { sameJson, valueAtPath } from "../../json.ts";
import type { Channel, Engine, Question, Shown } from "../engine.ts";
import { nextTask } from "../nextTask.ts";
import { decodeFrame } from "../wire.ts";
import { fitted, Refusal } from "./fitting.ts";
import type { Answers, LiveJob } from "./live.ts";
import { Package } from "./package.ts";

/** How long a job keeps the page before it lets it draw. */
const SLICE_MS = 10;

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

/** Pass on a job's messages for as long as it is wanted. */
function pump(answers: Answers, isWanted: () => boolean, receive: (message: { type: string }) => void): void {
  const work = answers[Symbol.iterator]();
  function slice(): void {
    const began = performance.now();
    try {
      while (isWanted()) {
        const { value, done } = work.next();
        if (done) return;
        if (value !== "pause") receive(value);
        else if (performance.now() - began > SLICE_MS) return void nextTask().then(() => batch(slice));
      }
    } catch (error) {
      if (!(error instanceof Refusal)) reportError(error);
      const { field = "", message } = error as Refusal;
      const failure = { type: "failure", field, remedy: message, span: null };
      receive(failure);
    }
  }
  // Before the next frame is drawn, so that the paths never trail the pointer.
  queueMicrotask(() => batch(slice));
}

export function offlineEngine(packages: Package[], liveJobs: Record<string, LiveJob>, has3d: boolean): Engine {
  /** By description, so that undo goes back to the right package too. */
  const origins = new WeakMap<Description, Package>();

  function channel(shown: Shown): Channel {
    const current = computed(() => origins.get(shown()!) ?? packages[0]);
    const running = new Map<string, Answers>();

    function* answers(job: string, question: Question): Answers {
      const from = current.peek();
      if (job === "describe") {
        const [origin, scene] = fitting(question.scene, [from, ...packages], has3d);
        const description = { ...origin.description, scene };
        origins.set(description, origin);
        yield description;
      } else if (from.isLive(job)) yield* liveJobs[job](from, question.scene as Scene, question.ask as never);
      else {
        const recording = from.recordings(job).find(({ when }) => holds(when, question));
        if (!recording) throw new Refusal("", "This was not saved with the figure.");
        yield* decodeFrame(recording.messages as Uint8Array);
      }
      yield { type: "done" };
    }

    return {
      request(job, question, receive) {
        const work = answers(job, question);
        running.set(job, work);
        pump(work, () => running.get(job) === work, receive);
      },
      cancel: (job) => void running.delete(job),
      // "describe" is answered but not offered: it can change numbers, and cannot add a run or a surface.
      offers: (job) => current.value.isLive(job) || current.value.recordings(job).length > 0,
      editable: () => current.value.editable,
    };
  }

  return { status: signal("ready"), unanswered: signal(0), has3d, channel };
}
