/** The Worker in which a site runs the server's own Python. `talweg/site/in_browser/` is the other half. */

import type { Failure } from "../../generated.ts";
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

function* answers(perform: Perform, { job, question, carried }: PythonTask): Answers {
  for (const bytes of perform(job, JSON.stringify(question), carried && hostOf(carried))) {
    for (const message of bytes ? decodeFrame(bytes.toJs()) : []) {
      const { field, remedy, span } = message as unknown as Failure;
      if (message.type === "failure") throw new Refusal(field, remedy, span);
      yield message;
    }
    bytes?.destroy();
    yield "pause";
  }
}

const wanted = new Set<number>();
let python: Promise<Perform> | undefined;

/** An order with no task cancels. */
onmessage = ({ data: { id, task } }: MessageEvent<{ id: number; task?: PythonTask }>) => {
  if (!task) return wanted.delete(id);
  wanted.add(id);
  (python ??= started(task.addresses)).then(
    (perform) => pump(() => answers(perform, task), () => wanted.has(id), (message) => postMessage({ id, message })),
    reportError,
  );
};
