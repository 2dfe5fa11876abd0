/** What answers the page's questions. Plots and controls never know which engine it is. */

import type { ReadonlySignal, Signal } from "@preact/signals";
import type { Description, Reloaded } from "../generated.ts";

export interface Question {
  scene?: unknown;
  ask?: unknown;
}

/** One figure's line to the engine. Its requests never replace another figure's. */
export interface Channel {
  /** Start a job. It replaces the job's earlier requests, though answers already on their way still arrive. */
  request(job: string, question: Question, receive: (message: { type: string }) => void): void;
  cancel(job: string): void;
  /** Whether a job can be answered for the scene on show, live or from a recording. */
  offers(job: string): boolean;
  /** Whether a changed scene can be computed. A recording's cannot. */
  editable(): boolean;
  /** A sentence on why it is a recording, or on what else it needs a server for. */
  whyRecorded?(): string;
}

/** Gives the description of the scene that a figure shows. It reads signals. */
export type Shown = () => Description | null;

export interface Engine {
  status: ReadonlySignal<"ready" | "busy" | "lost" | "alone" | "loading">;
  /** How many jobs, of all its figures, are unanswered. */
  unanswered: Signal<number>;
  /** False in an exported page that left the 3D trace out. */
  has3d: boolean;
  /** The last time that a server ran the user's plugins again. */
  reloaded?: Signal<Reloaded | null>;
  channel(shown: Shown): Channel;
}

export const isLast = ({ type }: { type: string }): boolean => type === "done" || type === "failure";

const QUIET_MS = 2000;

/** Resolves once nothing has been unanswered for a moment. */
export const whenQuiet = ({ unanswered }: Engine): Promise<void> =>
  new Promise((resolve) => {
    let timer: ReturnType<typeof setTimeout>;
    const stop = unanswered.subscribe((count) => {
      clearTimeout(timer);
      if (!count) timer = setTimeout(() => resolve(stop()), QUIET_MS);
    });
  });
