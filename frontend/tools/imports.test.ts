import { deepStrictEqual as equal } from "node:assert";
import { readdirSync, readFileSync } from "node:fs";
import { breaches, importsIn } from "./imports.ts";

const paths = (readdirSync("src", { recursive: true }) as string[]).map((path) => path.replaceAll("\\", "/"));
const sources = paths.filter((path) => /(?<!\.test)\.tsx?$/.test(path)).map((
  path,
) => [path, readFileSync(`src/${path}`, "utf8")]);

Deno.test("the source keeps to its layers, with no circles and no feature importing another", () => {
  equal(breaches(Object.fromEntries(sources.map(([path, source]) => [path, importsIn(path, source)]))), []);
});

Deno.test("no module but the theme keeps a signal of its own", () => {
  const keeping = sources.filter(([, source]) => /^(export )?const .* = \[?(signal|computed)[<(]/m.test(source));
  equal(keeping.map(([path]) => path), ["state/theme.ts"]);
});

Deno.test("each kind of breach is found", () => {
  equal(importsIn("a/b.ts", 'import { c } from "../c.ts";\nawait import("./d.tsx");'), ["c.ts", "a/d.tsx"]);
  equal(
    breaches({
      "state/a.ts": ["plots/b.ts"],
      "features/x/a.ts": ["features/y/a.ts"],
      "a.ts": ["b.ts"],
      "b.ts": ["a.ts"],
    }),
    [
      "state/a.ts imports plots/b.ts, from a layer above",
      "features/x/a.ts imports features/y/a.ts, from another feature",
      "circle: a.ts → b.ts → a.ts",
    ],
  );
});
