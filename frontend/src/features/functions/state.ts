/** What the views of a function share. */

import { computed } from "@preact/signals";
import type { FunctionInfo, FunctionView } from "../../generated.ts";
import type { Trail } from "../../plots/paths.ts";
import { perFigure } from "../../state/context.ts";
import { surfaceOf } from "../../state/surface.ts";
import { pathsAre } from "../../workbench/feature.ts";

export type Side = FunctionInfo["sides"][number];

export const functionOf = perFigure((figure) => {
  const { palette, runs, scene, setView, view } = figure;
  const { functionInfo, inspected, onCurve } = surfaceOf(figure);
  const inMany = computed(() => !!functionInfo.value && !onCurve.value);
  const choices = computed(() => view.value.function);
  const choose = (change: Partial<FunctionView>) => setView({ function: { ...choices.peek(), ...change } });
  const showsPlane = computed(() => inMany.value && choices.value.plane !== "none");

  /** Left to itself, that is the function's own view if it has one. The spectrum unfolds on demand. */
  const side = computed((): Side | null => {
    // The inside of a step takes its room.
    if (inspected.value !== null && showsPlane.value) return null;
    const [offered, chosen] = [functionInfo.value?.sides ?? [], choices.value.side];
    if (offered.includes(chosen as Side)) return chosen as Side;
    return inMany.value && (!showsPlane.value || (chosen !== "none" && offered.length > 1)) ? offered[0] : null;
  });

  /** How a run's trail steps back for what other features draw. A step that is looked into keeps only its own, in grey. */
  function trailLook(index: number): Pick<Trail, "run" | "faint"> | null {
    const run = runs.value[index];
    if (!pathsAre(figure, "hidden")) return run.hidden ? null : { run, faint: pathsAre(figure, "faint") };
    return index === inspected.value ? { run: { ...run, color: palette.value.muted, label: "" } } : null;
  }
  const size = computed(() => scene.value.start.length);
  return { choices, choose, functionInfo, inMany, onCurve, showsPlane, side, size, trailLook };
});
