import { encode } from "@msgpack/msgpack";
import { deepStrictEqual as equal } from "node:assert";
import type { Channel } from "./engine.ts";
import { connect } from "./socket.ts";

/** An engine on a socket that keeps what is sent. `finish` answers a request. */
function connected() {
  const sent: { id: number; lane: number }[] = [];
  const socket = { readyState: 1, send: (text: string) => sent.push(JSON.parse(text)), onmessage(_: object) {} };
  const real = WebSocket;
  globalThis.WebSocket = Object.assign(function () {
    return socket;
  }, { OPEN: 1 }) as never;
  return {
    sent,
    engine: connect(new URL("ws://localhost/socket")),
    finish: (id: number) => socket.onmessage({ data: encode({ type: "done", job: "paths", id }) }),
    [Symbol.dispose]: () => void (globalThis.WebSocket = real),
  };
}

Deno.test("figures on one socket never wait for each other, and each hears only its own answers", () => {
  using connection = connected();
  const { sent, engine, finish } = connection;
  const [one, other] = [engine.channel(() => null), engine.channel(() => null)];
  const heard: string[] = [];
  const ask = (channel: Channel, scene: string) => channel.request("paths", { scene }, () => heard.push(scene));
  ask(one, "a1");
  ask(other, "b1");
  ask(other, "b2");
  [3, 2, 1].forEach(finish);
  ask(other, "b3");
  ask(one, "a2");
  other.cancel("paths");
  [4, 5].forEach(finish);
  equal(sent.map(({ lane }) => lane), [0, 1, 1, 0, 1, 0]);
  equal(heard, ["b2", "a1", "a2"]);
});

Deno.test("a server that is behind is sent only the newest request, on an answer or after a wait", async () => {
  using connection = connected();
  const { sent, engine, finish } = connection;
  const channel = engine.channel(() => null);
  const ask = (times: number) => Array.from({ length: times }, () => channel.request("paths", {}, () => {}));
  ask(10);
  finish(1);
  ask(5);
  equal(sent.map(({ id }) => id), [1, 2, 3, 10]);
  await new Promise((resolve) => setTimeout(resolve, 300));
  equal(sent.map(({ id }) => id), [1, 2, 3, 10, 15]);
});
