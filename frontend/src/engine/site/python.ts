/** The page's end of the line to Python, which starts in a Worker when it is first asked. */

import { signal } from "@preact/signals";
import type { Failure } from "../../generated.ts";
import { isLast, type Question } from "../engine.ts";
import type { Receive } from "../offline/engine.ts";
import { Refusal } from "../offline/live.ts";
import type { Carried } from "../offline/worker.ts";

export interface PythonTask {
  job: string;
  question: Question;
  carried?: Carried;
  /** Where Pyodide's folder and the archive are. */
  addresses: { pyodide: string; python: string };
}

export type Python = ReturnType<typeof createPython>;

const NO_PYTHON = "Python could not start in this browser. Check the network, and try again.";

export function createPython(addresses: PythonTask["addresses"]) {
  const isStarting = signal(false);
  const open = new Map<number, Receive>();
  let worker: Worker | undefined;
  let lastId = 0;

  function started(): Worker {
    const fresh = new Worker(new URL("./python.worker.ts", import.meta.url), { type: "module" });
    isStarting.value = true;
    fresh.onmessage = ({ data: { id, message } }) => {
      isStarting.value = false;
      const receive = open.get(id);
      if (!message || isLast(message)) open.delete(id);
      if (message) receive?.(message);
    };
    fresh.onerror = () => {
      const [waiting, failure] = [[...open.values()], { type: "failure", field: "", remedy: NO_PYTHON, span: null }];
      fresh.terminate();
      worker = undefined;
      open.clear();
      isStarting.value = false;
      waiting.forEach((receive) => receive(failure));
    };
    return fresh;
  }

  /** Gives what stops it. Answers already on their way still arrive. */
  function start(job: string, question: Question, receive: Receive, carried?: Carried): () => void {
    const [id, task] = [++lastId, { job, question, carried, addresses } satisfies PythonTask];
    open.set(id, receive);
    (worker ??= started()).postMessage({ id, task });
    return () => void (open.has(id) && worker?.postMessage({ id }));
  }

  /** A job's one message. */
  const ask = <Answer>(job: string, question: Question) =>
    new Promise<Answer>((resolve, reject) =>
      start(job, question, (message) => {
        const { type, field, remedy, span } = message as Failure;
        if (type === "failure") reject(new Refusal(field, remedy, span));
        else resolve(message as Answer);
      })
    );
  return { ask, isStarting, start };
}
