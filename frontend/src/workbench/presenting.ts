/** Presentation mode: the whole screen, large type and thick lines. */

import { computed, signal } from "@preact/signals";
import { perFigure } from "../state/context.ts";
import type { Figure } from "../state/figure.ts";

export const presentingOf = perFigure(({ embed, presenting }) => {
  const chosen = signal<boolean | null>(null);
  /** An embed keeps the controls that its author chose. */
  const showsControls = () => chosen.value ?? embed.value !== null;
  return {
    resultsOnly: computed(() => presenting.value && !showsControls()),
    toggleControls: () => void (chosen.value = !showsControls()),
  };
});

export function present(figure: Figure, on: boolean): void {
  figure.presenting.value = on;
  if (!on) return void (document.fullscreenElement && document.exitFullscreen());
  // Refused, it still fills the window.
  if (document.fullscreenEnabled) document.documentElement.requestFullscreen().catch(() => {});
}
