/** Tunes every run on the same budget. */

import { computed, signal } from "@preact/signals";
import { Scale, X } from "lucide-preact";
import { IconButton } from "../../controls/IconButton.tsx";
import type { Run, Tuned, Tuning } from "../../generated.ts";
import { perFigure, useFigure } from "../../state/context.ts";
import { simpleJob } from "../../state/requests.ts";

const raceOf = perFigure((figure) => {
  const { apply, resource, runs, sceneToCompute, subject, watch } = figure;
  /** The subject that is being tuned. Nobody asked to tune another. */
  const wanted = signal<string | null>(null);
  const tuning = computed(() => wanted.value === subject.value);
  const outcome = signal<{ tuned: Tuned; before: Run[]; after: string } | null>(null);
  const computedText = computed(() => JSON.stringify(sceneToCompute.value));
  /** The statement is true only of the scene that was tuned. */
  const standing = computed(() => outcome.value?.after === computedText.value ? outcome.value : null);

  /** An edit meanwhile starts the tuning afresh, for the scene as it then is. */
  const race = resource(
    simpleJob<Tuning | Tuned>("tune"),
    () => tuning.value && { scene: sceneToCompute.value, subject: computedText.value },
  );

  const setOptions = (optionsOf: (index: number) => object) =>
    apply(({ runs }) => ({ runs: runs.map((run, index) => ({ ...run, ...optionsOf(index) })) }));

  watch(() => {
    const tuned = race.answer.value;
    if (wanted.value === null || (tuning.value && !race.failure.value && tuned?.type !== "tuned")) return;
    wanted.value = null;
    if (tuned?.type !== "tuned") return;
    const before = runs.peek();
    setOptions((index) => tuned.runs[index].options);
    outcome.value = { tuned, before, after: computedText.peek() };
  });
  return { outcome, race, setOptions, standing, tuning, wanted };
});

function Statement() {
  const { liveRuns, outcome, setOptions, standing } = useFigure(raceOf);
  if (!standing.value) return null;
  const { tuned, before } = standing.value;
  const untuned = [...liveRuns.value].filter(([index]) => !Object.keys(tuned.runs[index].options).length);
  const undo = () => {
    outcome.value = null;
    setOptions((index) =>
      Object.fromEntries(Object.keys(tuned.runs[index].options).map((name) => [name, before[index][name]]))
    );
  };
  return (
    <div class="race-statement" role="status">
      <p>
        <b>Budget.</b> {tuned.budget}
      </p>
      <p>
        <b>Objective.</b> {tuned.objective}
      </p>
      {untuned.length > 0 && (
        <p>No trial ended well for {untuned.map(([, { label }]) => label).join(", ")}: left as before.</p>
      )}
      <button type="button" onClick={undo}>Undo tuning</button>
      <IconButton icon={X} label="Dismiss" onClick={() => outcome.value = null} />
    </div>
  );
}

export function FairRace() {
  const { goal, liveRuns, offers, race, shows, subject, tuning, wanted } = useFigure(raceOf);
  const latest = race.answer.value;
  // It would do a student's exercise for them.
  if (goal.value || !shows("race") || !liveRuns.value.size || !offers("tune")) return null;
  return (
    <>
      <button
        type="button"
        title="Tune every run on the same budget"
        onClick={() => wanted.value = tuning.value ? null : subject.value}
      >
        <Scale /> {tuning.value ? "Stop tuning" : "Fair race"}
      </button>
      {tuning.value && (
        <progress class="race-progress" aria-label="Tuning" value={latest?.type === "tuning" ? latest.progress : 0} />
      )}
      <Statement />
    </>
  );
}
