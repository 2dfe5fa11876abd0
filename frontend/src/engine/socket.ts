/**
 * The live engine: one WebSocket, which reconnects and asks again for whatever was unanswered.
 * The server keeps only the newest request in each lane of a job, so figures that want the same job use a lane each.
 */

import { batch, signal } from "@preact/signals";
import type { Reloaded } from "../generated.ts";
import { type Channel, type Engine, isLast, type Question, type Shown } from "./engine.ts";
import { decodeFrame, type Tagged } from "./wire.ts";

interface Sent {
  id: number;
  job: string;
  lane: number;
  owner: Shown;
  question: Question;
  receive: (message: Tagged) => void;
  /** Set while it is held back. */
  due?: number;
}

const RETRY_MS = 500;
/**
 * With this many of a lane's requests unanswered, the newest waits for an answer, or for this long. An overloaded server
 * then spends its time on answers, and not on reading requests that it will pass over.
 */
const [MOST_UNANSWERED, HOLD_MS] = [3, 250];
const TRY_AGAIN_LATER = 1013;

export function connect(url: URL): Engine {
  const status = signal<Engine["status"]["value"]>("ready");
  const reloaded = signal<Reloaded | null>(null);
  /** The requests that may yet be answered, oldest first. */
  let open: Sent[] = [];
  let socket: WebSocket;
  let lastId = 0;
  url.hash = "";

  function send(request: object): void {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(request));
  }

  /** The jitter spreads a full hall's return. */
  const later = (retry: () => void) => setTimeout(retry, RETRY_MS * (1 + Math.random()));

  function sendRequest(sent: Sent): void {
    sent.due = undefined;
    send({ id: sent.id, job: sent.job, lane: sent.lane, ...sent.question });
  }

  const ofJob = (job: string) => open.filter((sent) => sent.job === job);
  const inOneLane = (one: Sent, other: Sent) => one.job === other.job && one.lane === other.lane;
  const isNewest = (sent: Sent) => open.findLast((other) => inOneLane(sent, other)) === sent;

  function deliver(message: Tagged): void {
    status.value = message.type === "busy" ? "busy" : "ready";
    if (message.type === "reloaded") return void (reloaded.value = message as Tagged & Reloaded);
    const sent = open.find(({ id }) => id === message.id);
    if (!sent) return;
    if (message.type === "busy") return void later(() => isNewest(sent) && sendRequest(sent));
    // An answer means that the server has passed over the lane's earlier requests.
    open = open.filter((other) => other === sent ? !isLast(message) : other.id > sent.id || !inOneLane(sent, other));
    open.filter((other) => other.due && inOneLane(sent, other)).forEach(sendRequest);
    sent.receive(message);
  }

  function dial(): void {
    socket = new WebSocket(url);
    socket.binaryType = "arraybuffer";
    socket.onopen = () => {
      status.value = "ready";
      // The server says so again, if the last save is still broken.
      if (reloaded.peek()?.error) reloaded.value = null;
      open = open.filter(isNewest);
      open.forEach(sendRequest);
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
      const others = ofJob(job);
      let lane = others.find((sent) => sent.owner === owner)?.lane ?? 0;
      while (others.some((sent) => sent.lane === lane && sent.owner !== owner)) lane++;
      const sent: Sent = { id: ++lastId, job, lane, owner, question, receive };
      const ahead = others.filter((other) => inOneLane(sent, other));
      const held = ahead.find((other) => other.due);
      open = [...open.filter((other) => other !== held), sent];
      if (!held && ahead.length < MOST_UNANSWERED) return sendRequest(sent);
      sent.due = held?.due ?? Date.now() + HOLD_MS;
      setTimeout(() => sent.due && open.includes(sent) && sendRequest(sent), sent.due - Date.now());
    },
    cancel(job) {
      const own = ofJob(job).find((sent) => sent.owner === owner);
      if (!own) return;
      open = open.filter((sent) => !inOneLane(own, sent));
      send({ id: ++lastId, job, lane: own.lane, cancel: true });
    },
  });

  dial();
  return { status, unanswered: signal(0), has3d: true, reloaded, channel };
}
