/**
 * The jobs that an exported page computes itself.
 *
 * A live job only loops and shapes the server's messages: the mathematics is in `from.program(name)`, which the
 * job's declaration in `talweg/jobs/` has the page carry. Both kinds of handler are found by their file's name:
 *
 * - `features/NAME/offline.ts` exports `jobs`, by job. They are quick, and run between frames.
 * - `features/NAME/background.ts` exports `handlers`, by the `handler` in a job's layout. They run in a Worker.
 */

import type { Scene } from "../../generated.ts";
import { nextTask } from "../nextTask.ts";

declare global {
  interface ImportMeta {
    glob<Module>(pattern: string, options: { eager: true; query?: string }): Record<string, Module>;
  }
}

/** A JAX function, translated. Its arguments and results are flat, in row order. */
export type Program = (...inputs: Float64Array[]) => Float64Array[];

export interface Programs {
  program<Kind = Program>(name: string): Kind;
  /** What the Python side gave along with a live job. */
  layout<Layout>(job: string): Layout;
}

export interface Message {
  type: string;
}

/** Messages, "pause" wherever other work may take a turn and a newer request may take over, and what it waits for. */
export type Answers = Iterable<Message | "pause" | Promise<void>>;

/** Work with one result, which pauses in the same way. */
export type Work<Result> = Generator<"pause", Result>;

/** The scene is as the page asks, so it holds only the keys that the page sends. */
export type LiveJob<Ask = never> = (from: Programs, scene: Scene, ask: Ask, job: string) => Answers;

export class Refusal extends Error {
  constructor(readonly field: string, remedy: string, readonly span: [number, number] | null = null) {
    super(remedy);
  }
}

/** How long a job keeps its thread before it lets other work have it. */
const SLICE_MS = 10;

/** Pass on a job's messages, and then its ending, for as long as it is wanted. `together` wraps each slice. */
export function pump(
  answers: () => Answers,
  isWanted: () => boolean,
  receive: (message: Message) => void,
  together = (slice: () => void) => slice(),
): void {
  let work: Iterator<Message | "pause" | Promise<void>>;
  function slice(): void {
    const began = performance.now();
    try {
      while (isWanted()) {
        const { value, done } = (work ??= answers()[Symbol.iterator]()).next();
        if (done) return receive({ type: "done" });
        if (value instanceof Promise) return void value.then(() => together(slice));
        if (value !== "pause") receive(value);
        else if (performance.now() - began > SLICE_MS) return void nextTask().then(() => together(slice));
      }
    } catch (error) {
      if (!(error instanceof Refusal)) console.error(error);
      const { field = "", message, span = null } = error as Refusal;
      const failure = { type: "failure", field, remedy: message, span };
      receive(failure);
    }
  }
  // Before the next frame is drawn, so that the paths never trail the pointer.
  queueMicrotask(() => together(slice));
}
