import { deepStrictEqual as equal, ok } from "node:assert";
import { rationed } from "./rationed.ts";

Deno.test("a held key stays within Safari's limit, and its last change is written", () => {
  const writes: number[] = [];
  let [now, due] = [0, null as [number, () => void] | null];
  const later = (work: () => void, wait: number) => due = [now + wait, work];
  const request = rationed(() => writes.push(now), () => now, later as never);
  for (; now < 62_000; now++) {
    if (now <= 60_000 && now % 30 === 0) request();
    if (due?.[0] === now) due[1]();
  }
  equal(writes[0], 0);
  ok(writes.at(-1)! >= 60_000);
  ok(writes.every((at) => writes.filter((other) => other >= at && other <= at + 30_000).length < 100));
});
