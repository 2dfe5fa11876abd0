import { deepStrictEqual as equal } from "node:assert";
import { oneAtATime, type Receive } from "./engine.ts";

Deno.test("a replaced request's answers count until a later one answers, and a cancelled one's never do", () => {
  const [replies, heard]: [Receive[], string[]] = [[], []];
  const { request, cancel } = oneAtATime((_job, _question, receive) => (replies.push(receive), () => {}));
  const ask = () => request("hypermap", {}, ({ type }) => heard.push(type));
  ask();
  ask();
  replies[0]({ type: "on its way" });
  replies[1]({ type: "newest" });
  replies[0]({ type: "overtaken" });
  cancel("hypermap");
  ask();
  replies[1]({ type: "cancelled" });
  replies[2]({ type: "asked again" });
  equal(heard, ["on its way", "newest", "asked again"]);
});
