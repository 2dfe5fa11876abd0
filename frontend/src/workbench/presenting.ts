/** Presentation mode: the whole screen, large type and thick lines. */

import type { Figure } from "../state/figure.ts";

export function present(figure: Figure, on: boolean): void {
  const { presenting, tell } = figure;
  presenting.value = on;
  if (!on) return void (document.fullscreenElement && document.exitFullscreen());
  tell("Space plays · ← → step · 1–9 hide a run · + − size · Esc ends");
  // Refused, it still fills the window.
  if (document.fullscreenEnabled) document.documentElement.requestFullscreen().catch(() => {});
}
