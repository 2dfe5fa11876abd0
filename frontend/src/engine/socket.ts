/**
 * The live engine: one WebSocket, which reconnects and asks again for whatever was unanswered.
 * The server keeps only the newest request of each job, so figures that want the same job take turns.
 */

import { batch, signal } from "@preact/signals";
import { type Channel, type Engine, isLast, type Question, type Shown } from "./engine.ts";
import { decodeFrame, type Tagged } from "./wire.ts";

interface Sent {
  id: number;
  owner: Shown;
  question: Question;
  receive: (message: Tagged) => void;
}

const RETRY_MS = 500;
const TRY_AGAIN_LATER = 1013;

export function connect(url: URL): Engine {
  const status = signal<Engine["status"]["value"]>("ready");
  /** By job, oldest first: the requests that may yet be answered, and those that wait for their turn. */
  const [open, waiting] = [new Map<string, Sent[]>(), new Map<string, Sent[]>()];
  const without = (owner: Shown, some: Sent[] = []) => some.filter((sent) => sent.owner !== owner);
  let socket: WebSocket;
  let lastId = 0;
  url.hash = "";

  function send(request: object): void {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(request));
  }

  /** The jitter spreads a full hall's return. */
  const later = (retry: () => void) => setTimeout(retry, RETRY_MS * (1 + Math.random()));

  function sendNewest(job: string): void {
    open.get(job)?.slice(-1).forEach(({ id, question }) => send({ id, job, ...question }));
  }

  function nextTurn(job: string): void {
    const next = waiting.get(job)?.shift();
    if (!next) return;
    const earlier = socket.readyState === WebSocket.OPEN ? open.get(job) ?? [] : [];
    open.set(job, [...earlier, { ...next, id: ++lastId }]);
    sendNewest(job);
  }

  function deliver(message: Tagged): void {
    const { job, id, type } = message;
    status.value = type === "busy" ? "busy" : "ready";
    if (type === "busy") return void later(() => open.get(job)?.at(-1)?.id === id && sendNewest(job));
    // An answer means that the server has passed over all earlier requests.
    const live = open.get(job)?.filter((sent) => sent.id >= id) ?? [];
    const sent = live[0]?.id === id ? live[0] : null;
    open.set(job, sent && isLast(message) ? live.slice(1) : live);
    if (!open.get(job)!.length) nextTurn(job);
    sent?.receive(message);
  }

  function dial(): void {
    socket = new WebSocket(url);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      status.value = "ready";
      for (const job of open.keys()) sendNewest(job);
    };
    socket.onmessage = (event) => batch(() => [...decodeFrame(event.data)].forEach(deliver));
    socket.onclose = ({ code }) => {
      status.value = code === TRY_AGAIN_LATER ? "busy" : "lost";
      later(dial);
    };
  }

  const channel = (owner: Shown): Channel => ({
    offers: () => true,
    editable: () => true,
    request(job, question, receive) {
      waiting.set(job, [...without(owner, waiting.get(job)), { id: 0, owner, question, receive }]);
      if ((open.get(job)?.at(-1)?.owner ?? owner) === owner) nextTurn(job);
    },
    cancel(job) {
      const hadTurn = open.get(job)?.at(-1)?.owner === owner;
      for (const requests of [open, waiting]) requests.set(job, without(owner, requests.get(job)));
      if (!hadTurn) return;
      open.delete(job);
      send({ id: ++lastId, job, cancel: true });
      nextTurn(job);
    },
  });

  dial();
  return { status, unanswered: signal(0), has3d: true, channel };
}
