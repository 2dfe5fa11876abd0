/** The step that every view of a figure follows. */

import { batch, computed, signal } from "@preact/signals";
import type { History } from "./history.ts";

const SECONDS_PER_RUN = 10;

export type Timeline = ReturnType<typeof createTimeline>;

export function createTimeline({ isOpen, sceneToCompute, steps, view }: History, watch: (react: () => void) => void) {
  /** Infinity keeps the playhead at the end, whatever the step count becomes. */
  const playhead = signal(Infinity);
  const playing = signal(false);
  /** Under Predict first, what the class is asked about. Each new question is concealed afresh. */
  const question = computed(() => isOpen.value && view.value.conceal ? JSON.stringify(sceneToCompute.value) : null);
  const revealed = signal<string | null>(null);
  const concealed = computed(() => question.value !== null && question.value !== revealed.value);
  const position = computed(() => concealed.value ? 0 : Math.min(playhead.value, steps.value));

  function moveTo(step: number, reveals = step > 0): void {
    if (concealed.peek() && !reveals) return;
    batch(() => {
      revealed.value = question.peek();
      playhead.value = step >= steps.peek() ? Infinity : Math.max(0, step);
    });
  }

  const seek = (step: number) => moveTo(step);
  const pause = () => void batch(() => (playing.value = false, playhead.value = Math.round(playhead.peek())));
  const play = () =>
    void batch(() => (moveTo(position.peek() < steps.peek() ? position.peek() : 0, true), playing.value = true));

  watch(() => {
    if (!concealed.value) return;
    batch(() => (playing.value = false, playhead.value = Infinity, revealed.value = null));
  });
  watch(() => void (question.value === null && (revealed.value = null)));
  watch(() => {
    if (!playing.value) return;
    let last = performance.now();
    let frame = requestAnimationFrame(function tick(now) {
      const seconds = Math.min(0.1, Math.max(0, now - last) / 1000);
      last = now;
      frame = requestAnimationFrame(tick);
      if (position.peek() < steps.peek()) {
        seek(position.peek() + seconds * view.peek().speed * steps.peek() / SECONDS_PER_RUN);
      } else if (view.peek().embed?.loop) seek(0);
      else pause();
    });
    return () => cancelAnimationFrame(frame);
  });

  return {
    playing,
    /** Paths and results are hidden until Play. */
    concealed,
    /** Whether what lies past the playhead may show. */
    showsFuture: computed(() => question.value === null),
    /** The step on show. It has a fraction while playing. */
    position,
    wholeStep: computed(() => Math.floor(position.value)),
    /** The step that a link or a file opens at, or null for the end. */
    pausedAt: computed(() =>
      playing.value || question.value !== null || playhead.value === Infinity ? null : Math.round(playhead.value)
    ),
    /** Go to a scene's saved step. */
    restAt: (step: number | null) => void (playing.peek() || (playhead.value = step ?? Infinity)),
    ...{ seek, pause, play },
    togglePlay: () => playing.peek() ? pause() : play(),
    jumpTo: (step: number) => batch(() => (pause(), seek(step))),
    stepBy: (count: number) => batch(() => (pause(), seek(position.peek() + count))),
  };
}
