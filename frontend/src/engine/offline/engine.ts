/** The offline engine: it answers from the package of the scene that a figure shows, and never from a server. */

import { batch, computed, signal } from "@preact/signals";
import type { Description, Scene } from "../../generated.ts";
import { sameJson, valueAtPath } from "../../json.ts";
import type { Channel, Engine, Question, Shown } from "../engine.ts";
import { decodeFrame } from "../wire.ts";
import { fitted } from "./fitting.ts";
import { type Answers, type LiveJob, type Message, pump, Refusal } from "./live.ts";
import type { Package } from "./package.ts";
import { background } from "./worker.ts";

export type Receive = (message: Message) => void;
/** Starts a job, and gives what stops it. */
export type Start = (from: Package, job: string, question: Question, receive: Receive) => () => void;

export interface LiveJobs {
  /** Quick ones, by job. */
  jobs: Record<string, LiveJob>;
  /** Long ones, by the `handler` in their layout, and the Worker that has them too. */
  handlers: Record<string, LiveJob>;
  startWorker(): Worker;
}

const holds = (values: Record<string, unknown>, whole: unknown) =>
  Object.entries(values).every(([path, value]) => sameJson(valueAtPath(whole, path), value));

export const recordingOf = (from: Package, job: string, question: Question) =>
  from.recordings(job).find(({ when }) => holds(when, question));

/** Runs a job between frames, and gives what stops it. */
export function answer(answers: () => Answers, receive: Receive): () => void {
  let isWanted = true;
  pump(answers, () => isWanted, receive, batch);
  return () => isWanted = false;
}

/** Answers from a package's programs, or else from its recordings. */
export function starter(live: LiveJobs): Start {
  const inBackground = background(live.startWorker);
  return (from, job, question, receive) => {
    const [scene, handler] = [question.scene as Scene, from.layout<{ handler?: string } | undefined>(job)?.handler];
    const handle = handler ? live.handlers[handler] : from.isLive(job) ? live.jobs[job] : undefined;
    const here = () =>
      answer(() => {
        if (handle) return handle(from, scene, question.ask as never, job);
        const recording = recordingOf(from, job, question);
        if (!recording) throw new Refusal("", "This was not saved with the figure.");
        return decodeFrame(recording.messages as Uint8Array);
      }, receive);
    if (!handler) return here();
    const stops: (() => void)[] = [];
    const task = { job, handler, scene, ask: question.ask };
    stops.push(inBackground(from.carried, task, receive, () => stops.push(here())));
    return () => stops.forEach((stop) => stop());
  };
}

/** A channel's `request` and `cancel`, from what starts a job. */
export function oneAtATime(start: (job: string, question: Question, receive: Receive) => () => void) {
  /** By job, what stops it. */
  const running = new Map<string, () => void>();
  /** By job, the oldest request whose answers still count: a replaced one's do, until a later one has answered. */
  const oldest = new Map<string, number>();
  let lastId = 0;
  const cancel = (job: string) => void (running.get(job)?.(), running.delete(job), oldest.set(job, Infinity));
  const request: Channel["request"] = (job, question, receive) => {
    const id = ++lastId;
    running.get(job)?.();
    oldest.set(job, Math.min(oldest.get(job) ?? id, id));
    const pass: Receive = (message) => void (id >= oldest.get(job)! && (oldest.set(job, id), receive(message)));
    running.set(job, start(job, question, pass));
  };
  return { request, cancel };
}

/** The first package that can compute the draft. */
function fitting(draft: unknown, from: Package[], has3d: boolean): [Package, Description] {
  const own = from.find((one) => one.owns(draft));
  if (own) return [own, { ...own.description }];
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

export function offlineEngine(packages: Package[], live: LiveJobs, has3d: boolean): Engine {
  /** By description, so that undo goes back to the right package too. */
  const origins = new WeakMap<Description, Package>();
  const start = starter(live);

  function channel(shown: Shown): Channel {
    const current = computed(() => origins.get(shown()!) ?? packages[0]);

    function described(draft: unknown): Description[] {
      const [origin, description] = fitting(draft, [current.peek(), ...packages], has3d);
      origins.set(description, origin);
      return [description];
    }

    return {
      ...oneAtATime((job, question, receive) =>
        job === "describe"
          ? answer(() => described(question.scene), receive)
          : start(current.peek(), job, question, receive)
      ),
      // "describe" is answered but not offered: it can change numbers, and cannot add a run or a surface.
      offers: (job) => current.value.carries(job),
      editable: () => current.value.editable,
      whyRecorded: () => current.value.whyRecorded,
    };
  }

  return { status: signal("ready"), unanswered: signal(0), has3d, channel };
}
