/** Keeps runs' names true while their options change. It follows `problems/labels.py`, and shares its test cases. */

import { AS_SCENE, LONGEST_NAME, LOOK } from "./constants.ts";
import type { Option, Run, RunInfo } from "./generated.ts";

/** Only the keys that can change a result. */
export const withoutLook = (run: Run): Record<string, unknown> =>
  Object.fromEntries(Object.entries(run).filter(([key]) => !LOOK.includes(key)));

/** Whether it was taken elsewhere. It then has a `path` and no options, and cannot be mapped, tuned or looked into. */
export const isRecorded = (run: Partial<Run>): boolean => "path" in run;

function text(value: unknown): string {
  if (Array.isArray(value)) return `(${value.map(text).join(", ")})`;
  if (typeof value !== "number") return String(value).replaceAll("_", " ");
  const rounded = +value.toPrecision(value % 1 === 0 || (value > 0.999 && value < 1) ? 10 : 4);
  return value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e10) ? `${rounded}` : rounded.toExponential();
}

function phrases(run: Run, options: Option[]): Map<string, string> {
  const keys = Object.keys(isRecorded(run) ? {} : withoutLook(run)).filter((key) => key !== "optimizer").sort();
  return new Map([...new Set(["lr", ...keys])].flatMap((key) => {
    const [value, option, name] = [run[key] ?? null, options.find(({ name }) => name === key), text(key)];
    const idle = option?.when && !option.when.values.includes(run[option.when.name] as string);
    if (
      value === null || value === AS_SCENE || idle || (option && option.group !== "main" && value === option.default)
    ) return [];
    return [[key, value === true ? name : value === false ? `no ${name}` : `${name} ${text(value)}`]];
  }));
}

export function labelled(runs: Run[], infos: Pick<RunInfo, "title" | "options">[]): Run[] {
  const own = runs.map((run) => run.label === run.auto_label ? "" : run.label);
  const taken = new Set(own);
  const named = runs.map((run, index) => {
    if (own[index]) return run.auto_label ? { ...run, auto_label: null } : run;
    let { title: name, options } = infos[index];
    const peers = runs.filter((peer) => peer !== run && peer.optimizer === run.optimizer)
      .map((peer) => phrases(peer, options));
    for (const [key, phrase] of peers.length ? phrases(run, options) : []) {
      const longer = `${name}, ${phrase}`;
      if (peers.some((peer) => peer.get(key) !== phrase) && longer.length <= LONGEST_NAME) name = longer;
    }
    let label = name;
    for (let number = 2; taken.has(label); number++) label = `${name} (${number})`;
    taken.add(label);
    return label === run.label ? run : { ...run, label, auto_label: label };
  });
  return named.every((run, index) => run === runs[index]) ? runs : named;
}
