/** Which of a network's views are on show. Each job's `offline` in `talweg/jobs/` carries the same ones. */

import { computed } from "@preact/signals";
import { perFigure } from "../../state/context.ts";
import type { PartTitles } from "../../workbench/feature.ts";
import { networkOf } from "./scene.ts";

export const PARTS = {
  landscape: "Loss landscape",
  predictions: "Predictions",
  diagram: "Network diagram",
  diagnostics: "All diagnostics",
  "diagnostics:gradients": "Gradient by layer",
  "diagnostics:activations": "Activations",
  "diagnostics:sharpness": "Sharpness",
  "diagnostics:line": "Line between runs",
  "diagnostics:ensemble": "Bias and variance",
  picker: "Name and summary",
  model: "Model and data settings",
} satisfies PartTitles;

const DIAGNOSTICS = ["gradients", "activations", "sharpness", "line", "ensemble"] as const;
export type Diagnostic = typeof DIAGNOSTICS[number];

export const networkPartsOf = perFigure((figure) => {
  const { runs, shows, view } = figure;
  const { networkView } = networkOf(figure);

  /** One diagnostic, `diagnostics:NAME`, shows by itself only where it is asked for by name. */
  const asked = computed(() => view.value.embed?.parts);
  const named = () => DIAGNOSTICS.filter((name) => asked.value?.includes(`diagnostics:${name}`));

  /** A figure that names no view gets the landscape, as on a surface. */
  const showsLandscape = computed(() =>
    shows("landscape") || !(["predictions", "diagram", "chart", "diagnostics"].some(shows) || named().length)
  );
  const showsNetwork = computed(() => showsLandscape.value || shows("predictions"));
  /** With nothing else to look at, the diagnostics stay unfolded. */
  const diagnosticsFold = computed(() =>
    shows("diagnostics") && (showsNetwork.value || ["diagram", "chart"].some(shows))
  );

  const isUnfolded = computed(() => shows("diagnostics") && (networkView.value.diagnostics || !diagnosticsFold.value));
  /** Beside the landscape, the diagnostics or a map take the diagram's place while they are open. */
  const showsDiagram = computed(() =>
    shows("diagram") && !(showsLandscape.value && (isUnfolded.value || view.value.maps.show === "hypermap"))
  );
  const hasEnsemble = computed(() => runs.value.some((run) => Number(run.ensemble) > 1 && run.resample !== "boosting"));
  const shownDiagnostics = computed(() =>
    isUnfolded.value ? DIAGNOSTICS.filter((name) => name !== "ensemble" || hasEnsemble.value) : named()
  );
  return { diagnosticsFold, shownDiagnostics, showsDiagram, showsLandscape, showsNetwork };
});
