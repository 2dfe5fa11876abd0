/** How a figure asks its engine: once, with `ask`, or for as long as it needs the answer, with `resource`. */

import { batch, computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals";
import { type Channel, type Engine, isLast, type Question } from "../engine/engine.ts";
import { nextTask } from "../engine/nextTask.ts";
import type { Done, Failure } from "../generated.ts";
import type { History } from "./history.ts";

export interface Job<Message, Value = Message> {
  name: string;
  /** Gives a function that takes one request's messages in order, and returns each new value that they make. */
  reader(asked: Question, key: string): (message: Message, shown: Value | null) => Value | undefined;
  /** True if a failure is not worth a notice, or is told in place. */
  quiet?: boolean;
}

/** A job whose newest message is its whole answer. */
export const simpleJob = <Message>(name: string, quiet = false): Job<Message> => (
  { name, quiet, reader: () => (message) => message }
);

export interface Asked extends Question {
  /** While this stays the same, the last answer stands in for the next. By default the figure's own `subject`. */
  subject?: string;
}

export interface Resource<Value> {
  /** Null while nothing is asked, after a failure, and until this subject has been answered. */
  answer: ReadonlySignal<Value | null>;
  failure: ReadonlySignal<Failure | null>;
  /** The present question, as its reader is given it. */
  key: ReadonlySignal<string | null>;
  /** True if the answer is to an earlier question. In a gesture answers always trail, and that does not count. */
  stale: ReadonlySignal<boolean>;
}

interface Owner extends Pick<History, "isOpen" | "subject" | "inGesture"> {
  /** Nothing about the scene is asked while this is false. */
  onShow: ReadonlySignal<boolean>;
  complain(failure: Failure): void;
  watch(react: () => void): void;
}

export type Requests = ReturnType<typeof createRequests>;

/** How many whole answers a resource keeps, so that undo and a second look cost nothing. */
const KEPT_ANSWERS = 6;

export function createRequests(engine: Engine, channel: Channel, owner: Owner) {
  /** The jobs whose newest request has not been answered in full. */
  const pending = signal<ReadonlySet<string>>(new Set());
  /** Goes up when the engine's code has changed, so that all is asked again. */
  const edition = signal(0);
  const newest = new Map<string, { overtaken?(): void }>();

  function mark(job: string, turn: { overtaken?(): void } | null): void {
    newest.get(job)?.overtaken?.();
    if (turn) newest.set(job, turn);
    else newest.delete(job);
    const more = newest.size - pending.peek().size;
    if (more) {
      batch(() => (pending.value = new Set(newest.keys()), engine.unanswered.value = engine.unanswered.peek() + more));
    }
  }

  function request<Message>(
    job: string,
    { scene, ask }: Question,
    receive: (message: Message | Done | Failure) => void,
    overtaken?: () => void,
  ): void {
    const turn = { overtaken };
    mark(job, turn);
    channel.request(job, { scene, ask }, (message) => {
      receive(message as Message);
      if (isLast(message) && newest.get(job) === turn) mark(job, null);
    });
  }

  function cancel(job: string): void {
    if (newest.has(job)) channel.cancel(job);
    mark(job, null);
  }

  /** A job's last message. Null if it is stopped, or if the job is asked again first. */
  function ask<Message>(job: string, question: Question, stop?: AbortSignal): Promise<Message | Failure | null> {
    return new Promise((resolve) => {
      if (stop?.aborted) return resolve(null);
      let answer: Message | Failure | null = null;
      const abort = () => cancel(job);
      stop?.addEventListener("abort", abort);
      request<Message & { type: string }>(job, question, (message) => {
        if (message.type !== "done") answer = message as Message;
        if (isLast(message)) resolve(answer);
      }, () => (stop?.removeEventListener("abort", abort), resolve(null)));
    });
  }

  /** Keep a job's answer current. `question` may read signals, and gives null while no answer is needed. */
  function resource<Message extends { type: string }, Value>(
    job: Job<Message, Value>,
    question: () => Asked | null | false,
  ): Resource<Value> {
    const asked = computed(() => {
      const given = owner.isOpen.value && channel.offers(job.name) && question();
      return given && (owner.onShow.value || !given.scene) ? given : null;
    });
    const subject = computed(() => asked.value && (asked.value.subject ?? owner.subject.value));
    const key = computed(() =>
      asked.value && JSON.stringify([asked.value.scene, asked.value.ask, subject.value, edition.value])
    );
    type Answer = { key: string; subject: string; value: Value | null; failure: Failure | null };
    const received = signal<Answer | null>(null);
    const shown = computed(() => received.value?.subject === subject.value ? received.value : null);
    const kept = new Map<string, Answer>();

    function renew(present: string | null): void {
      const known = present === null ? null : kept.get(present);
      if (known !== undefined) return void batch(() => (cancel(job.name), received.value = known));
      const about = { key: present!, subject: subject.peek()!, value: null, failure: null };
      const read = job.reader(asked.peek()!, about.key);
      request<Message>(job.name, asked.peek()!, (message) => {
        if (about.subject !== subject.peek()) return;
        if (!isLast(message)) {
          const value = read(message as Message, shown.peek()?.value ?? null);
          if (value !== undefined) received.value = { ...about, value };
        } else if (message.type === "done") {
          if (received.peek()?.key === about.key) kept.set(about.key, received.peek()!);
          if (kept.size > KEPT_ANSWERS) kept.delete(kept.keys().next().value!);
        } else if (about.key === key.peek()) {
          received.value = { ...about, failure: message as Failure };
          if (!job.quiet) owner.complain(message as Failure);
        }
      });
    }

    owner.watch(() => {
      const present = key.value;
      untracked(() => renew(present));
    });
    return {
      key,
      answer: computed(() => shown.value?.value ?? null),
      failure: computed(() => shown.value?.failure ?? null),
      stale: computed(() => !!shown.value && shown.value.key !== key.value && !owner.inGesture.value),
    };
  }

  const busy = computed(() => pending.value.size > 0);

  /** Resolves once all is answered, and the answers have led to no new question. `giveUp` may read signals. */
  async function settled(giveUp = () => false): Promise<void> {
    for (await nextTask(); busy.peek() && !giveUp(); await nextTask()) {
      let stop = () => {};
      await new Promise((resolve) => stop = effect(() => void ((!busy.value || giveUp()) && resolve(null))));
      stop();
    }
  }

  return { ask, edition, resource, pending, busy, settled, cancelAll: () => [...newest.keys()].forEach(cancel) };
}

/** Gives a test of whether a value is as it was before the gesture, so that only what moves is computed coarsely. */
export function unmovedTest(inGesture: ReadonlySignal<boolean>): (value: unknown) => boolean {
  let atRest = "";
  return (value) => {
    const text = JSON.stringify(value);
    if (!inGesture.value) atRest = text;
    return text === atRest;
  };
}
