/** Checks a draft against what a package can compute. What the draft leaves out stays as exported. */

import type { Description, HeldPlane, Option, Scene } from "../../generated.ts";
import { hasKeys, merged, sameJson, valueAtPath } from "../../json.ts";
import { labelled, LOOK } from "../../runLabels.ts";
import { Refusal } from "./live.ts";
import type { Package } from "./package.ts";

/** Gives the remedy if the value will not do. */
type Check = (value: unknown) => string | false;

const MAX_COORDINATE = 1e12;

const areNumbers = (value: unknown, count: number): value is number[] =>
  Array.isArray(value) && value.length === count &&
  value.every((entry) => typeof entry === "number" && Math.abs(entry) <= MAX_COORDINATE);

const isWindow = (value: unknown) =>
  Array.isArray(value) && value.length === 2 && value.every((span) => areNumbers(span, 2) && span[0] < span[1]);

const areNames = (value: unknown) => Array.isArray(value) && !value.some(text);

const areNotes = (value: unknown) =>
  Array.isArray(value) &&
  value.every((note) =>
    hasKeys(note) && !text(note.text) && areNumbers(note.at, 2) && (!note.to || areNumbers(note.to, 2))
  );

const oneOf = (...choices: unknown[]): Check => (value) =>
  !choices.includes(value) && `use one of: ${choices.join(", ")}.`;

const between = (low: number, high: number, whole = false): Check => (value) =>
  !(typeof value === "number" && value >= low && value <= high && !(whole && value % 1)) &&
  `use a ${whole ? "whole " : ""}number from ${low} to ${high}.`;

const PLANE = oneOf("pca", "random");

const text: Check = (value) => typeof value !== "string" && "use text.";

const color: Check = (value) =>
  between(0, 11, true)(value) && !/^#[\da-f]{6}$/i.test(`${value}`) && 'use a colour such as "#aa3377", or 0 to 11.';
const point: Check = (value) => !areNumbers(value, 2) && "use two numbers, such as [1, 2].";

function declared(prefix: string, options: Option[]): [string, Check][] {
  return options.map(({ name, kind, choices, limits, range, default: usual }) => {
    const [number, integer] = [false, true].map((whole) => between(...limits ?? range, whole));
    const check = { toggle: oneOf(true, false), choice: oneOf(...choices), point, number, integer }[kind];
    return [prefix + name, (value) => value !== usual && check(value)];
  });
}

const byPath = (checks: [string, Check][], value: object) =>
  checks.every(([name, check]) => !check((value as Record<string, unknown>)[name]));

/** A dragged start may be held in the plane of any runs that the figure can train. */
const heldPlane = ({ scene, runs, options }: Description): Check => (value) => {
  const held = value as HeldPlane | null;
  const fits = (run: unknown) =>
    hasKeys(run) && (scene.network?.plane?.runs.some((own) => sameJson(own, run)) || scene.runs.some((own, index) => {
      const free = [...LOOK, ...runs[index].options.map(({ name }) => name)];
      const isSameKind = Object.keys(own).every((name) => free.includes(name) || run[name] === own[name]);
      return isSameKind && byPath(declared("", runs[index].options), run);
    }));
  const isWhole = hasKeys(held) && !PLANE(held.kind) && areNumbers(held.start, 2) && Array.isArray(held.runs) &&
    held.runs.every(fits) && byPath(declared("", options), { ...scene, ...held });
  return held !== null && !isWhole && "use null, or the plane that dragging the start gives.";
};

/** By path, all that may differ from the exported scene. */
function checksOf({ description, editable }: Package, has3d: boolean): Map<string, Check> {
  const { options, surface, network, runs } = description;
  const computing: [string, Check][] = [
    ["start", point],
    ...declared("", options),
    ...declared("surface.params.", surface?.params ?? []),
    ...declared("network.", network ? [...network.data_options, ...network.model_options] : []),
    ["network.plane", heldPlane(description)],
    ["view.network.plane", PLANE],
    ...runs.flatMap((run, index) => declared(`runs.${index}.`, run.options)),
    ["view.chart.quantity", oneOf("loss", "gradient_norm", "lr")],
    ["view.chart.against", oneOf("step", "evaluations")],
  ];
  return new Map([
    ...editable ? computing : [],
    ...runs.flatMap((_, index): [string, Check][] => [
      [`runs.${index}.label`, text],
      [`runs.${index}.auto_label`, (value) => value !== null && text(value)],
      [`runs.${index}.color`, color],
      [`runs.${index}.dash`, oneOf("solid", "dashed", "dotted", "dashdot")],
      [`runs.${index}.hidden`, oneOf(true, false)],
    ]),
    ["view.network.axes", () => "an exported figure keeps its axes. Export the scene that you want."],
    ["view.mode", oneOf("2d", ...has3d ? ["3d"] : [])],
    ["view.window", (value) => value !== null && !isWindow(value) && "use [[x0, x1], [y0, y1]] or null."],
    ["view.eye", (value) => value !== null && !areNumbers(value, 3) && "use three numbers or null."],
    [
      "view.notes",
      (value) => !areNotes(value) && 'use a list such as [{"text": "A saddle", "at": [0, 1], "to": [0, 0]}].',
    ],
    ["view.heights", (value) => value !== null && oneOf("linear", "log", "compressed")(value)],
    ["view.layers", (value) => !Array.isArray(value) && "use a list of names."],
    ["view.inspect", (value) => value !== null && between(0, runs.length - 1, true)(value)],
    ["view.network.diagram.run", (value) => value !== null && between(0, runs.length - 1, true)(value)],
    ["view.network.diagram.links", oneOf("weight", "gradient", "update")],
    ["view.step", (value) => value !== null && between(0, MAX_COORDINATE, true)(value)],
    ["view.speed", between(0.01, 100)],
    ["view.chart.scale", oneOf("log", "linear")],
    ["view.embed.theme", oneOf("auto", "light", "dark")],
    ["view.embed.magnification", between(0.5, 3)],
    ["view.embed.caption", text],
    ["view.embed.parts", (value) => value !== null && !areNames(value) && "use a list of names or null."],
  ]);
}

function check(value: unknown, exported: unknown, path: string, checks: Map<string, Check>): void {
  if (sameJson(value, exported)) return;
  if (!checks.has(path) && hasKeys(value) && hasKeys(exported)) {
    for (const key of new Set([...Object.keys(exported), ...Object.keys(value)])) {
      check(value[key], exported[key], path ? `${path}.${key}` : key, checks);
    }
    return;
  }
  // The rest of the view changes no result, so a value of the same kind will do.
  const isHarmless = path.startsWith("view.") &&
    (exported === null || (value !== null && typeof value === typeof exported));
  const remedy = checks.get(path)?.(value) ??
    (!isHarmless && "an exported figure cannot change this. Export the scene that you want.");
  if (remedy) throw new Refusal(path || "scene", remedy);
}

/** With the short forms of a scene's JSON spelt out. */
function spelt(draft: unknown): unknown {
  if (!hasKeys(draft)) return draft;
  const { surface, runs } = draft;
  return {
    ...draft,
    ...typeof surface === "string" && { surface: { name: surface } },
    ...Array.isArray(runs) && { runs: runs.map((run) => typeof run === "string" ? { optimizer: run } : run) },
  };
}

export function fitted(draft: unknown, from: Package, has3d: boolean): Scene {
  const { scene: exported } = from.description;
  const runs = hasKeys(draft) && draft.runs;
  if (Array.isArray(runs) && runs.length !== exported.runs.length) {
    throw new Refusal("runs", `this figure has ${exported.runs.length} runs. Give them all, and hide some.`);
  }
  // A plane that names its runs replaces the exported one.
  const isNewPlane = valueAtPath(draft, "network.plane.runs") && exported.network;
  // So does a list of notes.
  const replaced = {
    ...isNewPlane ? { network: { plane: null } } : {},
    ...valueAtPath(draft, "view.notes") ? { view: { notes: null } } : {},
  };
  const scene = merged(merged(exported, replaced), spelt(draft));
  check(scene, exported, "", checksOf(from, has3d));
  return { ...scene as Scene, runs: labelled((scene as Scene).runs, from.description.runs) };
}
