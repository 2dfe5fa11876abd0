/** A site's files, each read when it is first needed. `talweg/site/contents.py` writes them. */

import type { Family, Listed, Scene, ScenePackage, Shapes, SiteIndex } from "../../generated.ts";
import { isRecorded } from "../../runLabels.ts";
import { Refusal } from "../offline/live.ts";
import { inflated, Package } from "../offline/package.ts";
import { programKey } from "../offline/surface.ts";

export type Library = ReturnType<typeof createLibrary>;

const RUNNING = ["path", "judge", "frames"];
const IN_A_PLANE = [...RUNNING, "plane", "shadow"];
const OF_A_SURFACE = ["grid", "floor", "critical", "field", "flow", "curvature", "differences"];
const OF_A_MAP = [...RUNNING, "grid", "floor", "bottoms", "quadratic", "tile", "endings"];
/** The kinds of program that a job calls, if not just the one of its own name. A family may lack some. */
const CALLS: Record<string, string[]> = {
  ...Object.fromEntries(["paths", "start_preview", "runs_file", "strips", "orbits"].map((job) => [job, RUNNING])),
  step: [...IN_A_PLANE, "step"],
  shadows: IN_A_PLANE,
  slice: [...IN_A_PLANE, "slice"],
  side: [...RUNNING, "side", "rates"],
  export: [...IN_A_PLANE, ...OF_A_SURFACE, "step", "curve", "slice", "side", "rates"],
  ...Object.fromEntries(["basins", "hypermap", "cloud"].map((job) => [job, OF_A_MAP])),
};
/** A hyperparameter map of a function measures from the lowest loss that this run finds. */
const SEARCH = "path.lbfgs";

/** A failure is not kept, so that the next try may succeed. */
function once<Value>(make: (key: string) => Promise<Value>): (key: string) => Promise<Value> {
  const made = new Map<string, Promise<Value>>();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key).catch((error) => (made.delete(key), Promise.reject(error))));
    return made.get(key)!;
  };
}

/** `read` gives a file's bytes. */
export function createLibrary(indexFile: string, read: (name: string) => Promise<Uint8Array>) {
  const file = once(async (name) => inflated<unknown>(await read(name)));
  const index = () => file(indexFile) as Promise<SiteIndex>;
  const families = new WeakMap<Package, Family>();

  /** A package that takes its programs from a family. */
  async function joined(own: ScenePackage, name: string): Promise<Package> {
    const address = (await index()).families[name];
    if (!address && "sides" in own.description.surface!) throw new Refusal("", "This function needs Talweg’s server.");
    if (!address) throw new Refusal("surface.formula", "a formula as long as this needs Talweg’s server.");
    const family = await file(address) as Family;
    const paths = { ...family.live.paths as object, ...own.live.paths as object };
    const contents = {
      ...own,
      programs: { ...own.programs },
      live: { ...family.live, ...own.live, paths, start_preview: null },
    };
    const member = new Package(() => contents);
    families.set(member, family);
    return member;
  }

  const opened = once(async (address) => {
    const { family } = (await index()).packages.find((listed) => listed.file === address)!;
    const own = await file(address) as ScenePackage;
    return family ? joined(own, family) : new Package(() => own);
  });

  /** Fetches the programs that a job will call. Gives their names. */
  async function prepare(from: Package, job: string, scene?: Scene): Promise<string[]> {
    const files = families.get(from)?.programs ?? {};
    const runs = families.has(from) ? scene?.runs ?? [] : [];
    // A file holds a recording of the map on show.
    const jobs = job === "export" ? [job, scene!.view.maps.show] : [job];
    const names = [...new Set(jobs.flatMap((one) => CALLS[one] ?? [one]))].flatMap((kind) => {
      const held = Object.keys(files).filter((name) => name.split(".")[0] === kind);
      if (!["path", "step", "tile"].includes(kind) || (kind === "tile" && !held.length)) return held;
      return runs.filter((run) => kind === "path" || !isRecorded(run)).map((run) => `${kind}.${programKey(from, run)}`);
    });
    if (jobs.includes("hypermap") && files[SEARCH]) names.push(SEARCH);
    await Promise.all(names.map(async (name) => {
      if (!files[name]) throw new Refusal("runs", "with these options, the optimizer needs Talweg’s server.");
      const [{ source }, { programs }] = [await file(files[name]) as { source: string }, from.carried];
      // The surface's own translation takes the place of the interpreter.
      programs[name] ??= programs.jets ? `($JETS=>${source})(${programs.jets})` : source;
    }));
    return names;
  }

  /** What trains the padded networks of these names. */
  async function shapes(names: string[]): Promise<Shapes> {
    const { shapes, network_limits } = await index();
    if (!names.every((name) => name in shapes)) throw new Refusal("", network_limits);
    const all = await Promise.all(names.map((name) => file(shapes[name]) as Promise<Shapes>));
    const joined = (key: keyof Shapes) => Object.assign({}, ...all.map((one) => one[key]));
    return { programs: joined("programs"), live: joined("live") };
  }

  const answers = async (job: string) =>
    (await file((await index()).answers[job]) as { messages: Uint8Array }).messages;
  return { answers, index, joined, open: (listed: Listed) => opened(listed.file), prepare, shapes };
}
