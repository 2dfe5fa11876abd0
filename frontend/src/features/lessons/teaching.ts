/** The course of one step: its question, the scene playing, then the explanation. Each step is a figure of its own. */

import { batch, computed, signal, untracked } from "@preact/signals";
import type { StepText } from "../../generated.ts";
import { sameJson } from "../../json.ts";
import { addressOf } from "../../state/address.ts";
import { perFigure } from "../../state/context.ts";
import { createFigure, type Figure } from "../../state/figure.ts";
import { standingOf } from "../../state/verdict.ts";
import { byKey } from "../../state/wording.ts";
import { workOf } from "../../state/work.ts";
import { GALLERY } from "./place.ts";
import { shelfOf } from "./shelf.ts";

interface Staged {
  text: StepText;
  figure: Figure;
  /** The scene that the explanation speaks of. */
  asWritten: unknown;
  /** True if it opened on the student's earlier work. */
  isResumed: boolean;
}

export const teachingOf = perFigure((figure) => {
  const { complain, engine, open, watch } = figure;
  const { go, goToStep, lesson, nextLesson, step, stepNumber } = shelfOf(figure);
  const { otherPage } = addressOf(figure);

  /** The step on show. It trails `step` while the engine checks the next one's scene. */
  const staged = signal<Staged | null>(null);
  const playIsDue = signal(false);
  /** An exercise's explanation shows once its goal has been met, or on request. */
  const isAnswered = signal(false);
  let opening: Figure | undefined;

  const phase = computed(() => {
    if (!staged.value || staged.value.text !== step.value) return "opening";
    const { view, concealed, goal } = staged.value.figure;
    if (goal.value) return isAnswered.value || !staged.value.text.explanation ? "explained" : "asking";
    if (!view.value.conceal) return "explained";
    return playIsDue.value ? "computing" : concealed.value ? "asking" : "playing";
  });

  const isExercise = computed(() => !!staged.value?.figure.goal.value);
  const isChanged = computed(() =>
    !!staged.value && !sameJson(staged.value.figure.sceneToCompute.value, staged.value.asWritten)
  );

  function show(next: Staged | null): void {
    staged.peek()?.figure.close();
    batch(() => (staged.value = next, playIsDue.value = isAnswered.value = false));
  }

  async function stage(text: StepText | undefined, explained: boolean): Promise<void> {
    opening?.close();
    opening = undefined;
    if (!text) return show(null);
    const next = opening = createFigure(null, engine, { pager: { forward, backward } });
    if (!await next.open(text.scene, { refused: (failure) => complain(byKey(failure)) })) return;
    if (!next.goal.peek()) next.setView({ conceal: !explained });
    next.clearHistory();
    const [asWritten, isResumed] = [next.sceneToCompute.peek(), await workOf(next).resumeWork()];
    if (opening !== next) return;
    opening = undefined;
    show({ text, figure: next, asWritten, isResumed });
  }

  function resetScene(): Promise<void> {
    workOf(staged.peek()!.figure).forgetWork();
    return stage(step.peek(), true);
  }

  function nextStep(): void {
    if (stepNumber.peek() < lesson.peek()!.steps.length) goToStep(stepNumber.peek() + 1);
    else go(nextLesson.peek() ? { lesson: nextLesson.peek()!.id, step: 1 } : GALLERY);
  }

  /** What a clicker's two buttons do. */
  function forward(): void {
    if (phase.peek() === "asking") (isExercise.peek() ? isAnswered : playIsDue).value = true;
    else if (phase.peek() === "playing") staged.peek()!.figure.jumpTo(Infinity);
    else if (phase.peek() === "explained") nextStep();
  }

  function backward(): void {
    // A student's work on an exercise stays as it is.
    if (isAnswered.peek() && step.peek()!.explanation) isAnswered.value = false;
    else if (!isExercise.peek() && phase.peek() !== "asking" && phase.peek() !== "opening") stage(step.peek(), false);
    else if (stepNumber.peek() > 1) goToStep(stepNumber.peek() - 1);
  }

  /** It opens on top of the reader's own scene, so Undo leads there, and Back leads to the lesson. */
  async function openInApp(): Promise<void> {
    const shown = staged.peek()!.figure.snapshot();
    if (await open({ ...shown, view: { ...shown.view, embed: null, conceal: false } })) otherPage.value = null;
  }

  watch(() => {
    if (!lesson.value) return;
    const { title } = document;
    document.title = lesson.value.title;
    return () => void (document.title = title);
  });
  watch(() => {
    const text = step.value;
    untracked(() => stage(text, false));
  });
  watch(() => {
    if (!staged.value) return;
    const { described, pending, play, playing, position, restAt, setView, steps } = staged.value.figure;
    // Playing waits for the results, so that no part of a slow run plays unseen.
    if (pending.value.has("paths")) return;
    if (phase.value === "computing") playIsDue.value = false, play();
    // From here on a slider moves the paths at once, and does not conceal them again.
    else if (phase.value === "playing" && !playing.value && position.value >= steps.value) {
      setView({ conceal: false });
      restAt(described.peek().scene.view.step);
    }
  });
  const isSolved = computed(() => {
    const figure = isExercise.value && staged.value!.figure;
    return figure && !figure.inGesture.value && !figure.pending.value.has("paths") &&
      standingOf(figure).standing.value.is === "met";
  });
  watch(() => void (isSolved.value && (isAnswered.value = true)));
  return { backward, forward, isChanged, isExercise, openInApp, phase, resetScene, staged };
});
