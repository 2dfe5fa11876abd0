/** What the views of a function share. */

import { computed } from "@preact/signals";
import type { FunctionInfo, FunctionView } from "../../generated.ts";
import { perFigure } from "../../state/context.ts";
import { surfaceOf } from "../../state/surface.ts";

export type Side = FunctionInfo["sides"][number];

export const functionOf = perFigure((figure) => {
  const { scene, setView, view } = figure;
  const { functionInfo, onCurve } = surfaceOf(figure);
  const inMany = computed(() => !!functionInfo.value && !onCurve.value);
  const choices = computed(() => view.value.function);
  const choose = (change: Partial<FunctionView>) => setView({ function: { ...choices.peek(), ...change } });
  const showsPlane = computed(() => inMany.value && choices.value.plane !== "none");

  /** Left to itself, that is the function's own view if it has one. The spectrum unfolds on demand. */
  const side = computed((): Side | null => {
    const [offered, chosen] = [functionInfo.value?.sides ?? [], choices.value.side];
    if (offered.includes(chosen as Side)) return chosen as Side;
    return inMany.value && (!showsPlane.value || (chosen !== "none" && offered.length > 1)) ? offered[0] : null;
  });
  const size = computed(() => scene.value.start.length);
  return { choices, choose, functionInfo, inMany, onCurve, showsPlane, side, size };
});
