/** Long jobs run in a Worker, so that the page never stalls. Here are both ends of the line to it. */

import type { Scene } from "../../generated.ts";
import { type LiveJob, type Message, type Programs, pump } from "./live.ts";

/** What the Worker needs of a package. */
export interface Carried {
  programs: Record<string, string>;
  live: Record<string, unknown>;
}

export interface Task {
  job: string;
  handler: string;
  scene: Scene;
  ask: unknown;
}

/** With no task, it cancels. A package travels with its first task alone. */
interface Order {
  id: number;
  task?: Task;
  from?: number;
  carried?: Carried;
}

const evaluated = (source: string) => new Function(`return ${source}`)();
/** By their sources, since packages share some. */
const ready = new Map<string, unknown>();

/** In a Worker. */
export const programsOf = ({ programs, live }: Carried): Programs => ({
  layout: (job) => live[job] as never,
  program(name) {
    if (!ready.has(programs[name])) ready.set(programs[name], evaluated(programs[name]));
    return ready.get(programs[name]) as never;
  },
});

/** The Worker's end. */
export function serve(handlers: Record<string, LiveJob>): void {
  // Where a host page forbids this, fail now.
  evaluated("0");
  const [packages, wanted] = [new Map<number, Programs>(), new Set<number>()];

  onmessage = ({ data: { id, task, from, carried } }: MessageEvent<Order>) => {
    if (!task) return wanted.delete(id);
    if (carried) packages.set(from!, programsOf(carried));
    wanted.add(id);
    const answers = () => handlers[task.handler](packages.get(from!)!, task.scene, task.ask as never, task.job);
    pump(answers, () => wanted.has(id), (message) => postMessage({ id, message }));
  };
}

/** Starts a task, and gives what stops it. `instead` is called in its place if there can be no Worker. */
export type Background = (
  carried: Carried,
  task: Task,
  receive: (message: Message) => void,
  instead: () => void,
) => () => void;

/** The page's end. The Worker starts with the first task. */
export function background(start: () => Worker): Background {
  const open = new Map<number, { receive(message: Message): void; instead(): void }>();
  const sent = new Map<Carried, number>();
  let worker: Worker | null | undefined;
  let lastId = 0;

  function giveUp(): void {
    worker = null;
    for (const { instead } of open.values()) instead();
    open.clear();
  }

  const post = (order: Order) => worker?.postMessage(order);

  return (carried, task, receive, instead) => {
    const [id, isNew] = [++lastId, !sent.has(carried)];
    open.set(id, { receive, instead });
    if (isNew) sent.set(carried, id);
    try {
      if (worker === undefined) {
        worker = start();
        worker.onerror = (event) => (event.preventDefault(), giveUp());
        worker.onmessage = ({ data }) => open.get(data.id)?.receive(data.message);
      }
    } catch {
      worker = null;
    }
    if (worker) post({ id, task, from: sent.get(carried), ...isNew && { carried } });
    else giveUp();
    return () => void (open.delete(id) && post({ id }));
  };
}
