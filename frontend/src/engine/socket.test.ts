import { encode } from "@msgpack/msgpack";
import { deepStrictEqual as equal } from "node:assert";
import type { Channel } from "./engine.ts";
import { connect } from "./socket.ts";

Deno.test("figures on one socket never wait for each other, and each hears only its own answers", () => {
  const sent: { lane: number }[] = [];
  const socket = { readyState: 1, send: (text: string) => sent.push(JSON.parse(text)), onmessage(_: object) {} };
  const real = WebSocket;
  globalThis.WebSocket = Object.assign(function () {
    return socket;
  }, { OPEN: 1 }) as never;
  try {
    const engine = connect(new URL("ws://localhost/socket"));
    const [one, other] = [engine.channel(() => null), engine.channel(() => null)];
    const heard: string[] = [];
    const ask = (channel: Channel, scene: string) => channel.request("paths", { scene }, () => heard.push(scene));
    const finish = (id: number) => socket.onmessage({ data: encode({ type: "done", job: "paths", id }) });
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
  } finally {
    globalThis.WebSocket = real;
  }
});
