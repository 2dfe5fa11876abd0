/** A refusal in the page's own words. The engine names a scene's keys, which a reader of the page has never seen. */

import { choiceTitle } from "../format.ts";
import type { Description, Failure, Option, Run } from "../generated.ts";

/** The controls that no option declares. Any other key is spelt out, as "Copies" is. */
const CONTROLS: Record<string, string> = {
  dataset: "Data set",
  target: "Column to predict",
  ignored: "Inputs",
  hidden: "Units",
  "axes.0": "Horizontal axis",
  "axes.1": "Vertical axis",
  "axes.0.range": "Horizontal axis",
  "axes.1.range": "Vertical axis",
  ask: "",
  scene: "",
};

/** Those of the part of the scene that a path lies in come first, since a network has a `noise` too. */
function optionsAt({ network, options, runs, surface }: Description, [part, index]: string[]): Option[] {
  const ofRuns = runs.flatMap((run) => run.options);
  const ofProblem = [...surface?.params ?? [], ...network ? [...network.data_options, ...network.model_options] : []];
  const own = { runs: runs[+index]?.options, axes: ofRuns, surface: ofProblem, network: ofProblem }[part];
  return [...own ?? [], ...options, ...ofRuns, ...ofProblem];
}

const pathOf = (field: string): string[] => field.match(/[^.[\]]+/g) ?? [];
const titleOf = ({ label, name }: Option): string => label || name;

/** The engine puts keys and choices in double quotes, and a user's own text in single ones. */
export function remedyInWords({ field, remedy }: Failure, described: Description): string {
  const options = optionsAt(described, pathOf(field));
  return remedy.replace(/"(\w+)"/g, (_, key) => {
    const option = options.find(({ name }) => name === key);
    return `“${
      option ? titleOf(option) : described.optimizers.find(({ name }) => name === key)?.title ?? choiceTitle(key)
    }”`;
  });
}

/** `runs` are those of the scene that was refused. */
export function inWords(failure: Failure, described: Description, runs: Partial<Run>[]): string {
  const path = pathOf(failure.field);
  const key = path.findLast((name) => !/^\d+$/.test(name)) ?? "";
  const option = optionsAt(described, path).find(({ name }) => name === key);
  const spelt = key.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
  const control = CONTROLS[path.join(".")] ?? (option ? titleOf(option) : CONTROLS[key] ?? spelt);
  const run = path[0] === "runs" ? runs[+path[1]] : undefined;
  const owner = run?.label || described.optimizers.find(({ name }) => name === run?.optimizer)?.title;
  const subject = owner && ["runs", "optimizer"].includes(key) ? owner : owner ? `${control} of ${owner}` : control;
  const remedy = remedyInWords(failure, described);
  return subject ? `${subject}: ${remedy}` : remedy.replace(/^./, (first) => first.toUpperCase());
}

/** For a file, a link or a host's message, which is mended in its JSON and has no controls yet. */
export const byKey = ({ field, remedy }: Failure): string => [field, remedy].filter(Boolean).join(": ");
