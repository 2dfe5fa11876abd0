import { deepStrictEqual as equal } from "node:assert";
import type { Scene } from "../generated.ts";
import { fromFragment, linkTo } from "./link.ts";

Deno.test("a link holds a table only on request, and is refused when that makes it too long", () => {
  Object.defineProperty(globalThis, "location", { value: { href: "http://localhost/#old" } });
  const sceneOf = (rows: number) =>
    ({ network: { table: Array.from({ length: rows }, (_, row) => Math.sin(row)) } }) as unknown as Scene;
  const opened = (link: string | null) => link && fromFragment(new URL(link).hash);
  equal(opened(linkTo(sceneOf(3), true)), sceneOf(3));
  equal(opened(linkTo(sceneOf(150_000), false)), { network: { table: null } });
  equal(linkTo(sceneOf(150_000), true), null);
});
