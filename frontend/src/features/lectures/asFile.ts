/** Share's preview has the controls that the downloaded file will have, though the server computes it. */

import type { Signal } from "@preact/signals";
import type { Engine } from "../../engine/engine.ts";
import type { FileDescription } from "../../generated.ts";

/** What the file is to hold besides its scene. */
export type Extras = Record<"withData" | "withPickers", Signal<boolean>>;

export const connectAsFile = (engine: Engine, { withData, withPickers }: Extras): Engine["channel"] => (shown) => {
  const live = engine.channel(shown);
  const file = () => shown() as FileDescription | null;
  return {
    ...live,
    request: (job, question, receive) =>
      job === "describe"
        ? live.request("describe_file", { ...question, ask: { with_data: withData.peek() } }, receive)
        : live.request(job, question, receive),
    cancel: (job) => live.cancel(job === "describe" ? "describe_file" : job),
    offers: (job) => !file()?.lacking.includes(job) || (withPickers.value && ["describe", "catalogue"].includes(job)),
    editable: () => file()?.editable ?? true,
    whyRecorded: () => file()?.why_recorded ?? "",
  };
};
