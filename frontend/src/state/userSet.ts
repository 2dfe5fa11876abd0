/** Which of a scene's values the user set. The rest were chosen for them, and only those are ever chosen again. */

import type { Description, Run, Scene } from "../generated.ts";
import { sameJson } from "../json.ts";

/** By path, such as `start` or `surface.params.a`. */
export type Values = Record<string, unknown>;

/** A run goes by its slot, which it keeps when others are removed. */
export const runPath = (run: Pick<Run, "slot">, option: string): string => `runs.${run.slot}.${option}`;

/** The values that a scene or a draft gives. */
export function valuesOf(draft: unknown): Values {
  const { surface, network, runs = [], view: _, recorded: _recorded, ...shared } = draft as Partial<Scene>;
  const under = (prefix: string, some: object = {}) =>
    Object.entries(some).map(([key, value]) => [prefix + key, value]);
  return Object.fromEntries([
    ...under("", shared),
    ...under("surface.", { domain: surface?.domain }),
    ...under("surface.params.", surface?.params),
    ...under("network.", { ...network, table: undefined, plane: undefined }),
    ...runs.flatMap((run) => under(runPath(run, ""), run)),
  ].filter(([, value]) => value !== undefined));
}

/** The values that differ from those before. */
export const changedValues = (before: Values, after: Values): Values =>
  Object.fromEntries(Object.entries(after).filter(([path, value]) => !sameJson(value, before[path])));

/** A saved scene has every default filled in, so its author is known to have set only the values that differ. */
export function valuesOffDefault({ scene, surface, runs }: Description): Values {
  const values = valuesOf(scene);
  const defaults: Values = Object.fromEntries([
    ["seed", 0],
    ["noise", 0],
    ...(surface?.params ?? []).map((option) => [`surface.params.${option.name}`, option.default]),
    ...runs.flatMap(({ options }, run) =>
      options.map((option) => [runPath(scene.runs[run], option.name), option.default])
    ),
  ]);
  // Nothing says where a typed formula would have begun, so its place is taken to be meant.
  if (scene.surface?.formula) Object.assign(defaults, { start: null, "surface.domain": null });
  return changedValues(defaults, Object.fromEntries(Object.keys(defaults).map((path) => [path, values[path]])));
}
