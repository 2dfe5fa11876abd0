/** Inside a step: why the selected run went where it did. */

import { surfaceOf } from "../../state/surface.ts";
import type { Feature } from "../../workbench/feature.ts";
import { stepMarks } from "./arrows.ts";
import { cutOf } from "./cut.ts";
import { inspectionOf } from "./inspection.ts";
import { simplexMarks } from "./simplex.ts";
import { RunStepButton, StepButton, StepPanel } from "./StepPanel.tsx";
import "./steps.css";

export const steps: Feature = {
  slots: { toolbar: StepButton, dock: StepPanel, run: RunStepButton },
  draws: (figure) => {
    const { shownStep } = inspectionOf(figure);
    const { inspected } = surfaceOf(figure);
    const { cutDrawing } = cutOf(figure);
    return ({
      under: (frame, step) => simplexMarks(figure, frame, step),
      over: (frame) => stepMarks(figure, frame),
      showsAngles: () => inspected.value !== null,
      paths: () => !!shownStep.value && "hidden",
      plots: () => [!!shownStep.value && cutDrawing],
    });
  },
  parts: { step: "Inside a step" },
  suits: ({ scene }) => !!scene.value.surface,
};
