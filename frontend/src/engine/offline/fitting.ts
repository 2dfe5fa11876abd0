/** Fills in a draft and checks it, against what a package can compute. The defaults and the limits are Python's. */

import { LOOK } from "../../constants.ts";
import type { Description, Offer, Option, Run, Scene } from "../../generated.ts";
import { hasKeys, merged, sameJson, valueAtPath } from "../../json.ts";
import { isRecorded, labelled } from "../../runLabels.ts";
import { Refusal } from "./live.ts";
import type { Package } from "./package.ts";
import { checkRecorded } from "./recorded.ts";
import { conformed, schemaOf } from "./schema.ts";

type Values = Record<string, unknown>;

/** Of a sound value that the package has no programs for. */
export class NotCarried extends Refusal {
  constructor(field: string) {
    super(field, "an exported figure cannot change this. Export the scene that you want.");
  }
}

function speltRun(run: unknown): unknown {
  if (hasKeys(run) && isRecorded(run)) return { optimizer: "recorded", ...run };
  return typeof run === "string" ? { optimizer: run } : run;
}

/** As plain JSON, with its short forms spelt out. */
export function spelt(given: unknown): unknown {
  const draft = JSON.parse(JSON.stringify(given ?? null));
  if (!hasKeys(draft) || Array.isArray(draft)) return draft;
  const { surface, network, runs } = draft;
  return {
    ...draft,
    ...typeof surface === "string" && { surface: { name: surface } },
    ...typeof network === "string" && { network: { dataset: network } },
    ...Array.isArray(runs) && { runs: runs.map(speltRun) },
  };
}

/** A draft that gives one of these replaces it whole. */
const REPLACED = {
  "network.plane.runs": { network: { plane: null } },
  "view.notes": { view: { notes: null } },
  "view.maps.axes": { view: { maps: { axes: null } } },
};

function over(base: object, draft: unknown): unknown {
  const emptied = Object.entries(REPLACED).filter(([path]) => valueAtPath(draft, path) && valueAtPath(base, path));
  return [...emptied.map(([, empty]) => empty), draft].reduce(merged, base);
}

/** A run keeps its slot, or takes that of its colour. The rest take the first whose colour is not in use. */
function withLooks(runs: Run[], { dashes }: Offer): Run[] {
  const slots: number[] = [];
  for (const key of ["slot", "color"] as const) {
    runs.forEach(({ [key]: wanted }, at) =>
      typeof wanted === "number" && !slots.includes(wanted) && (slots[at] ??= wanted)
    );
  }
  const isColor = (slot: number) => +runs.some(({ color }) => color === slot);
  const free = [...dashes.keys()].filter((slot) => !slots.includes(slot)).sort((a, b) => isColor(a) - isColor(b));
  return runs.map((run, at) => {
    const slot = slots[at] ?? free.shift()!;
    return { ...run, label: run.label ?? "", color: run.color ?? slot, dash: run.dash ?? dashes[slot], slot };
  });
}

function filled(draft: unknown, from: Package): Scene {
  const { description: { scene: exported }, offer, schema } = from;
  const runs = valueAtPath(draft, "runs");
  if (!offer) {
    if (Array.isArray(runs) && runs.length !== exported.runs.length) {
      throw new Refusal("runs", `this figure has ${exported.runs.length} runs. Give them all, and hide some.`);
    }
    return conformed(over(exported, draft), schema) as Scene;
  }
  const scene = conformed(over({ ...offer.usual, ...runs ? { runs: null } : {} }, draft), schema) as Scene;
  const whole = scene.runs.map((run) => ({ ...offer.defaults[run.optimizer], ...run }));
  return conformed({ ...scene, runs: withLooks(whole, offer) }, schema) as Scene;
}

/** Throws unless the values are as carried, but for those that are `free` and options that are within their limits. */
function check(values: object, carried: object, prefix: string, options: Option[], free: string[]): void {
  for (const key of Object.keys({ ...carried, ...values })) {
    const [value, option] = [(values as Values)[key], options.find(({ name }) => name === key)];
    if (free.includes(key) || sameJson(value, (carried as Values)[key])) continue;
    if (!option) throw new NotCarried(prefix + key);
    if (value !== option.default) conformed(value, schemaOf(option), prefix + key);
  }
}

export function fitted(draft: unknown, from: Package, has3d: boolean): Description {
  const { description, editable, offer } = from;
  const { scene: carried, surface, network } = description;
  const scene = filled(spelt(draft), from);
  const live = <One>(some: One[]) => editable ? some : [];

  /** Which of the carried runs it is computed like. */
  function kindOf(run: Run, path: string, among = [...carried.runs.keys()]): number {
    let refusal: unknown;
    for (const at of among) {
      try {
        check(run, carried.runs[at], `${path}.`, live(description.runs[at].options), LOOK);
        return at;
      } catch (error) {
        if (!refusal || !(error instanceof NotCarried)) refusal = error;
      }
    }
    throw refusal ?? new NotCarried(path);
  }

  const kind = surface ? "surface" : network ? "network" : "recorded";
  if (!scene[kind]) throw new NotCarried(kind);
  check(scene, carried, "", live(description.options), [
    kind,
    "runs",
    "goal",
    "view",
    ...live(surface ? ["start"] : []),
  ]);
  if (surface) {
    check(scene.surface!, carried.surface!, "surface.", [], ["params", ...live(["domain"])]);
    check(
      scene.surface!.params,
      carried.surface!.params,
      "surface.params.",
      live(surface.params.filter(({ traceable }) => traceable)),
      [],
    );
    const asLongAs = (list: unknown[] | null) =>
      list ? { type: "array", prefixItems: list.map(() => ({})) } : { const: null };
    conformed(scene.start, asLongAs(carried.start), "start");
    conformed(scene.surface!.domain, asLongAs(carried.surface!.domain), "surface.domain");
  }
  if (!sameJson(scene.recorded ?? null, carried.recorded)) throw new NotCarried("recorded");
  if (network) {
    const options = live([...network.data_options, ...network.model_options].filter(({ traceable }) => traceable));
    check(scene.network!, carried.network!, "network.", options, live(["plane"]));
    // A dragged start may be held in the plane of any runs that the package can train.
    for (const run of scene.network!.plane?.runs ?? []) {
      if (!carried.network!.plane?.runs.some((own) => sameJson(own, run))) kindOf(run, "network.plane.runs");
    }
  }
  // A recorded run that the package takes is like none of those that it carries.
  const kinds = scene.runs.map((run, at) =>
    offer?.recorded && isRecorded(run)
      ? (checkRecorded(run, scene.start.length, `runs.${at}`), -1)
      : kindOf(run, `runs.${at}`, offer ? undefined : [at])
  );
  if (!sameJson(scene.view.network.axes, carried.view.network.axes)) throw new NotCarried("view.network.axes");
  if (!has3d) conformed(scene.view.mode, { enum: ["2d"] }, "view.mode");
  const runs = kinds.map((at) => description.runs[at] ?? offer!.recorded);
  return {
    ...description,
    scene: { ...scene, runs: labelled(scene.runs, runs) },
    runs,
    ...network && { network: { ...network, own_model: kinds.map((at) => network.own_model[at]) } },
  };
}
