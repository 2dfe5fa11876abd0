/** The Worker in which a site runs the server's own Python. `talweg/site/in_browser/` is the other half. */

import type { Failure } from "../../generated.ts";
import { nextTask } from "../nextTask.ts";
import { type Answers, pump, Refusal } from "../offline/live.ts";
import { decodeFrame } from "../wire.ts";
import { hostOf } from "./host.ts";
import type { PythonTask } from "./python.ts";

interface Bytes {
  toJs(): Uint8Array;
  destroy(): void;
}
type Perform = (job: string, question: string, host: unknown) => Iterable<Bytes | undefined>;

async function started({ pyodide, python }: PythonTask["addresses"]): Promise<Perform> {
  const archive = fetch(python).then((response) => response.arrayBuffer());
  const { loadPyodide } = await import(/* @vite-ignore */ `${pyodide}pyodide.mjs`);
  const runtime = await loadPyodide({ indexURL: pyodide });
  runtime.unpackArchive(await archive, "zip");
  const perform = runtime.pyimport("talweg.site.in_browser.start").start();
  postMessage({});
  return perform;
}

function* answers(perform: Perform, { job, question, carried }: PythonTask, isWanted: () => boolean): Answers {
  const host = carried && hostOf(carried, isWanted);
  for (const bytes of perform(job, JSON.stringify(question), host)) {
    for (const message of bytes ? decodeFrame(bytes.toJs()) : []) {
      const { field, remedy, span } = message as unknown as Failure;
      if (message.type === "failure") throw new Refusal(field, remedy, span);
      yield message;
    }
    bytes?.destroy();
    yield host?.pause() ?? "pause";
  }
}

const wanted = new Set<number>();
let python: Promise<Perform> | undefined;

/** An order with no task cancels, and a reply with no message says that no more will come. */
onmessage = ({ data: { id, task } }: MessageEvent<{ id: number; task?: PythonTask }>) => {
  if (!task) return wanted.delete(id), python?.then(() => postMessage({ id }), () => {});
  wanted.add(id);
  const isWanted = () => wanted.has(id);
  // The orders that wait are read first, since in a drag they cancel all but the last.
  Promise.all([python ??= started(task.addresses), nextTask()]).then(
    ([perform]) => pump(() => answers(perform, task, isWanted), isWanted, (message) => postMessage({ id, message })),
    reportError,
  );
};
