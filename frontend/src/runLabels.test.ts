import { deepStrictEqual as equal } from "node:assert";
import shared from "../../tests/cases/labels.json" with { type: "json" };
import type { Option, Run } from "./generated.ts";
import { labelled } from "./runLabels.ts";

Deno.test("runs are named as Python names them", () => {
  const defaults = Object.fromEntries(shared.options.map((option) => [option.name, option.default]));
  for (const [given, names] of shared.cases as [object[], string[]][]) {
    const runs = given.map((run) => ({ optimizer: "adam", label: null, auto_label: null, ...defaults, ...run }));
    const infos = runs.map(() => ({ title: "Adam", options: shared.options as Option[] }));
    const named = labelled(runs as unknown as Run[], infos);
    equal(named.map((run) => run.label), names);
    equal(labelled(named, infos), named);
  }
});
