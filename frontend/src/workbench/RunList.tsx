import { useSignal } from "@preact/signals";
import { Plus } from "lucide-preact";
import { Dialog } from "../controls/Dialog.tsx";
import { useFigure } from "../state/context.ts";
import { type Outcome, RunCard } from "./RunCard.tsx";
import { Slot } from "./Slot.tsx";

function AddOptimizer() {
  const { described, revise, runs } = useFigure();
  const isOpen = useSignal(false);
  const close = () => isOpen.value = false;
  const { max_runs } = described.value;
  if (runs.value.length >= max_runs) return <span class="limit">{max_runs} runs at most</span>;
  return (
    <>
      <button type="button" aria-haspopup="dialog" onClick={() => isOpen.value = true}>
        <Plus /> Add optimizer
      </button>
      {isOpen.value && (
        <Dialog title="Add an optimizer" class="wide" onClose={close}>
          {[...Map.groupBy(described.value.optimizers, (entry) => entry.family)].map(([family, entries]) => (
            <section key={family}>
              <h3>{family}</h3>
              <div class="cards">
                {entries.map(({ name, title, help }) => (
                  <button
                    key={name}
                    type="button"
                    class="card"
                    onClick={() => (revise((scene) => ({ ...scene, runs: [...scene.runs, { optimizer: name }] })),
                      close())}
                  >
                    <span>
                      <strong>{title}</strong>
                      {help}
                    </span>
                  </button>
                ))}
              </div>
            </section>
          ))}
        </Dialog>
      )}
    </>
  );
}

export function RunList({ outcome }: { outcome: Outcome }) {
  const { described, isLocked, offers, runs, shows } = useFigure();
  return (
    <section class="runs" aria-label="Runs">
      <table data-testid="results" aria-label="Where each run is">
        {runs.value.map((run, index) => (
          <RunCard
            key={`${run.optimizer} ${run.slot}`}
            {...{ index, run, outcome }}
            info={described.value.runs[index]}
          />
        ))}
      </table>
      <div class="actions">
        {shows("options") && offers("describe") && described.value.optimizers.length > 0 && !isLocked("optimizer") && (
          <AddOptimizer />
        )}
        <Slot name="runActions" />
      </div>
    </section>
  );
}
