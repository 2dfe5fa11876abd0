/** Finds the package for a draft. Most drafts are filled in from data. Python reads the rest, and words their faults. */

import type {
  Description,
  Listed,
  Member,
  Scene,
  ScenePackage,
  ShapedNetwork,
  SurfaceLayout,
} from "../../generated.ts";
import { sameJson } from "../../json.ts";
import { withoutLook } from "../../runLabels.ts";
import { fitted, NotCarried, spelt } from "../offline/fitting.ts";
import { Refusal } from "../offline/live.ts";
import { Package } from "../offline/package.ts";
import type { Library } from "./library.ts";
import type { Python } from "./python.ts";

/** What runs Python’s jobs: the site’s own, or a server. */
export type Reader = Pick<Python, "ask">;
type Draft = Partial<Scene> | null;

/** The jobs of a network that Python trains. */
const OF_A_NETWORK = ["paths", "predictions", "confusion", "diagram", "diagnostics", "landscape", "line"];
/** The keys of a network that tell two packages apart before they are fetched. */
const SHAPE = ["dataset", "hidden", "activation", "batch_norm", "features", "size"] as const;

/** What decides a scene's results, and its map. */
const essence = (scene: Draft) =>
  JSON.stringify([{
    ...scene,
    runs: scene?.runs?.map?.((run) => withoutLook(run ?? {})),
    view: scene?.view?.maps?.show,
  }]);

function suits({ scene, is_usual }: Listed, draft: Draft): boolean {
  if (!draft?.network) return is_usual && !!scene.surface && scene.surface.name === draft?.surface?.name;
  const given = draft.network;
  return !!scene.network && SHAPE.every((key) => !(key in given) || sameJson(given[key], scene.network![key]));
}

const packageOf = (description: Description, carried: Pick<ScenePackage, "programs" | "live">): ScenePackage => (
  { description, schema: {}, offer: null, why_recorded: "", recordings: {}, ...carried }
);

/** A network of any small shape, with the programs that Python calls to train it. */
export async function shapedNetwork(library: Library, python: Reader, draft: unknown): Promise<[Package, Description]> {
  const { description, shapes } = await python.ask<ShapedNetwork>("network", { scene: draft });
  const { programs, live } = await library.shapes(shapes);
  const jobs = Object.fromEntries(OF_A_NETWORK.map((job) => [job, { handler: "python" }]));
  return [new Package(() => packageOf(description, { programs, live: { ...live, ...jobs } })), description];
}

export function describer(library: Library, has3d: boolean, python?: Reader) {
  async function readByPython(python: Reader, draft: Draft): Promise<[Package, Description]> {
    const { description, family, layout } = await python.ask<Member>("member", { scene: draft });
    const { name, based_on } = description.scene.surface!;
    const { packages } = await library.index();
    const listed = packages.find(({ scene, is_usual }) => is_usual && scene.surface?.name === (name ?? based_on));
    const base = description.surface!.data_axes && listed ? await library.open(listed) : null;
    // The plot of the data takes the sliders in its own surface's order.
    const hasModel = base && sameJson(base.layout<SurfaceLayout>("paths").numbers, layout.numbers);
    const contents = packageOf(description, {
      programs: hasModel ? { model: base.carried.programs.model } : {},
      live: { paths: layout, ...hasModel && { model: base.layout("model") } },
    });
    return [await library.joined(contents, family), description];
  }

  return async (given: unknown, current?: Package): Promise<[Package, Description]> => {
    const [draft, { packages }] = [spelt(given) as Draft, await library.index()];
    const asked = essence(draft);
    const exact = packages.filter(({ scene }) => essence(scene) === asked);
    // A typed formula's defaults depend on the whole scene.
    const staying = current?.offer && !(python && draft?.surface?.formula) && (draft?.surface || draft?.network)
      ? [current]
      : [];
    let fault: Refusal | undefined;
    for (const one of [...exact, ...staying, ...packages.filter((listed) => suits(listed, draft))]) {
      const from = "file" in one ? await library.open(one) : one;
      try {
        return [from, fitted(draft, from, has3d)];
      } catch (refusal) {
        if (!(refusal instanceof Refusal)) throw refusal;
        if (!(refusal instanceof NotCarried) && from.offer) fault ??= refusal;
      }
    }
    if (draft?.recorded) {
      throw new Refusal("", "A model’s landscape needs Talweg’s server. Or save it as one HTML file.");
    }
    if (!python) throw fault ?? new NotCarried("scene");
    return draft?.network ? shapedNetwork(library, python, draft) : readByPython(python, draft);
  };
}
