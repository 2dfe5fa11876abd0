/** What the jobs of a network's views have in common. */

import type { Run } from "../../generated.ts";
import type { Job } from "../../state/requests.ts";
import { type Floats, rowAmong } from "../../state/tracks.ts";

/** A job that answers with one message for each run, and perhaps one that they share. */
export const perRunJob = <Own extends { run: number }, Shared extends object = never>(
  name: string,
): Job<Own | Shared, { runs: Record<number, Own>; shared?: Shared }> => ({
  name,
  reader: () => (message, shown) =>
    "run" in message
      ? { ...shown, runs: { ...shown?.runs, [message.run]: message } }
      : { runs: shown?.runs ?? {}, shared: message },
});

/** The runs that are not hidden, whether or not their messages have come. */
export const withMessages = <Message>(
  runs: Run[],
  messages: Record<number, Message> = {},
): { run: Run; index: number; message?: Message }[] =>
  runs.flatMap((run, index) => run.hidden ? [] : [{ run, index, message: messages[index] }]);

/** The last frame at or before a step. */
export const frameAt = (message: { step: Floats }, step: number): number => Math.floor(rowAmong(message.step, step));
