import { signal, useSignal } from "@preact/signals";
import { ChevronDown } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { Dialog } from "../../controls/Dialog.tsx";
import type { Catalogue, Failure, Run, Scene, SurfaceEntry, Thumbnail } from "../../generated.ts";
import { SurfaceThumbnail } from "../../plots/SurfaceThumbnail.tsx";
import { isRecorded } from "../../runLabels.ts";
import { perFigure, useFigure } from "../../state/context.ts";
import { setByUser, viewAfresh, withoutRun } from "../../state/drafts.ts";
import type { Job } from "../../state/requests.ts";
import { surfaceOf } from "../../state/surface.ts";
import { runPath } from "../../state/userSet.ts";

interface Offer {
  entries: SurfaceEntry[];
  thumbnails: Record<string, Thumbnail>;
}

const CATALOGUE: Job<Catalogue | Thumbnail, Offer> = {
  name: "catalogue",
  reader: () => (message, shown) =>
    message.type === "catalogue"
      ? { entries: message.surfaces, thumbnails: {} }
      : { ...shown!, thumbnails: { ...shown!.thumbnails, [message.name]: message } },
};

const PASSING = ["lr", "start", "batch_size", "hidden"];

const surfacePickerOf = perFigure((figure) => {
  const { complain, described, isSet, resource, revise, tell } = figure;
  const { surface } = surfaceOf(figure);

  const isPicking = signal(false);
  const catalogue = resource(CATALOGUE, () => isPicking.value && { subject: "" }).answer;

  /** Whether the user gave a run a name, a look or an option that would hold on any surface. */
  const isOwn = (run: Run) => Object.keys(run).some((key) => !PASSING.includes(key) && isSet(runPath(run, key)));

  /** Another surface is another problem, with its own start and rates. The user's runs, steps and noise come along. */
  function changeSurface(name: string, leftBehind: Run[] = []): void {
    if (name === surface.peek().name) return;
    // A recorded path cannot follow into another number of dimensions.
    const refused = (failure: Failure, draft: unknown) =>
      failure.field.endsWith(".path") && !leftBehind.length
        ? changeSurface(name, (draft as Scene).runs.filter(isRecorded))
        : complain(failure, draft);
    revise((whole) => {
      const scene = leftBehind.reduce(withoutRun, whole);
      const keepsRuns = scene.runs.some(isOwn) ||
        ![described.peek().race.join(), leftBehind.length && ""].includes(
          scene.runs.map((run) => run.optimizer).join(),
        );
      return {
        surface: name,
        ...setByUser(figure, scene, ["steps", "seed", "noise"]),
        ...keepsRuns && { runs: scene.runs.map(({ lr: _, start: _s, batch_size: _b, ...run }) => run) },
        view: viewAfresh(scene.view, keepsRuns),
      };
    }, { refused }).then((isDone) => {
      const names = leftBehind.map(({ label }) => label).join(", ");
      if (isDone && names) tell(`Recorded in another number of dimensions, and so left out: ${names}. Undo goes back.`);
    });
  }
  return { catalogue, changeSurface, isPicking };
});

function Gallery({ close }: { close: () => void }) {
  const { catalogue, changeSurface, surface, surfaceInfo } = useFigure(surfacePickerOf, surfaceOf);
  const { entries: all = [], thumbnails = {} } = catalogue.value ?? {};
  const lesson = useSignal(surfaceInfo.value.teaches);
  const shelves = useRef<HTMLDivElement>(null);
  useEffect(() => shelves.current!.querySelector<HTMLElement>('[aria-current="true"]')?.focus(), [all.length]);
  return (
    <Dialog title="Choose a surface" class="wide" onClose={close}>
      <div ref={shelves} class="shelves">
        {[...Map.groupBy(all, (entry) => entry.group)].map(([group, entries]) => (
          <section key={group}>
            <h3>{group}</h3>
            <div class="tiles">
              {entries.map(({ name, title, teaches }) => (
                <button
                  key={name}
                  type="button"
                  class="tile"
                  aria-current={name === surface.value.name}
                  aria-description={teaches}
                  onPointerEnter={() => lesson.value = teaches}
                  onFocus={() => lesson.value = teaches}
                  onClick={() => (changeSurface(name), close())}
                >
                  <SurfaceThumbnail thumbnail={thumbnails[name]} />
                  {title}
                </button>
              ))}
            </div>
          </section>
        ))}
      </div>
      <p class="shelf-note">{lesson}</p>
    </Dialog>
  );
}

export function SurfacePicker() {
  const { isPicking, surfaceInfo } = useFigure(surfacePickerOf, surfaceOf);
  return (
    <>
      <button type="button" class="picker" aria-haspopup="dialog" onClick={() => isPicking.value = true}>
        {surfaceInfo.value.title}
        <ChevronDown />
      </button>
      {isPicking.value && <Gallery close={() => isPicking.value = false} />}
    </>
  );
}
