import { encode } from "@msgpack/msgpack";
import { deepStrictEqual as equal } from "node:assert";
import type { Channel } from "./engine.ts";
import { connect } from "./socket.ts";

Deno.test("figures on one socket take turns at a job, and each hears only its own answers", () => {
  const sent: { id: number; scene: string }[] = [];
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
    const finish = () => socket.onmessage({ data: encode({ type: "done", job: "paths", id: sent.at(-1)!.id }) });
    ask(one, "a1");
    ask(other, "b1");
    ask(other, "b2");
    equal(sent.length, 1);
    finish();
    ask(one, "a2");
    other.cancel("paths");
    finish();
    equal([sent.map(({ scene }) => scene), heard], [["a1", "b2", undefined, "a2"], ["a1", "a2"]]);
  } finally {
    globalThis.WebSocket = real;
  }
});
