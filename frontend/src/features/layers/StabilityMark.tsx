import { useComputed } from "@preact/signals";
import { formatNumber } from "../../format.ts";
import { asRun } from "../../overrides.ts";
import { useFigure } from "../../state/context.ts";
import type { Slots } from "../../workbench/feature.ts";
import { layersOf } from "./layers.ts";

/** The rate above which gradient descent cannot rest at the minimum below the start. */
export function StabilityMark({ index, option, place }: Slots["track"]) {
  const { described, flow, layers, runs, scene } = useFigure(layersOf);
  // As text, so that a drag within one basin redraws nothing.
  const value = Number(useComputed(() => layers.value.includes("limit") && flow.value?.limit[0].toPrecision(6)).value);
  if (option.name !== "lr" || !(value > 0)) return null;
  const run = runs.value[index];
  // Weight decay would move the minimum and its curvature. Clipping and minibatches change the step.
  const isPlain = run?.optimizer === "sgd" && run.line_search === "none" && !run.weight_decay &&
    !Object.keys(run).some((name) => name.startsWith("clip") && run[name]);
  const rows = described.value.options.find(({ name }) => name === "batch_size")?.range[1];
  if (!isPlain || (rows && (asRun(scene.value, run).batch_size ?? rows) < rows)) return null;
  const title = `Above 2/λ = ${formatNumber(value)}, gradient descent cannot rest at the minimum below the start`;
  return (
    <span class="stability" role="img" aria-label={title} style={{ "--limit": place(value) }}>
      <span title={title}>2/λ = {formatNumber(value)}</span>
    </span>
  );
}
