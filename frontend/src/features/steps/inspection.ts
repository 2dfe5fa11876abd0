/** The run that is looked into, and its step at the playhead. */

import { computed } from "@preact/signals";
import { holds } from "../../controls/OptionControl.tsx";
import type { Step } from "../../generated.ts";
import { perFigure } from "../../state/context.ts";
import { simpleJob } from "../../state/requests.ts";
import { surfaceOf } from "../../state/surface.ts";

/** Late steps are often too short to see, and the first has no history. */
const OPENING_STEP = 3;
const OCCASIONAL = ["point", "trials", "bound"];

export const inspectionOf = perFigure((figure) => {
  const { pause, position, resource, runs, sceneToCompute, seek, setView, steps, subject, view } = figure;
  const { done, inspected, planeView } = surfaceOf(figure);

  function inspect(index: number | null): void {
    if (index !== null && inspected.peek() === null) {
      pause();
      if (position.peek() >= steps.peek()) seek(Math.min(OPENING_STEP, steps.peek() - 1));
    }
    // A map would take the step's room.
    setView({ inspect: index, ...index !== null && { maps: { ...view.peek().maps, show: "none" } } });
  }

  const answer = resource(
    simpleJob<Step>("step", true),
    () =>
      done.value !== null &&
      {
        scene: { ...sceneToCompute.value, view: planeView.value },
        ask: { run: inspected.value, done: done.value },
        subject: inspected.value + subject.value,
      },
  ).answer;

  /** With only the parts that apply under the run's options, and that this step has. */
  const shownStep = computed((): Step | null => {
    const step = answer.value;
    if (!step) return null;
    const parts = step.parts.filter(({ when, kind, name }) =>
      holds(when, runs.value[inspected.value!]) && !(OCCASIONAL.includes(kind) && Number.isNaN(step.arrays[name][0]))
    );
    return { ...step, parts };
  });

  /** With its vectors as they lie on the plot. */
  const drawnStep = computed((): Step | null => {
    const step = shownStep.value;
    if (!step) return null;
    const inPlane = (name: string) => [name, step.arrays[`plane.${name}`] ?? step.arrays[name]];
    return { ...step, arrays: Object.fromEntries(Object.keys(step.arrays).map(inPlane)) };
  });
  return { drawnStep, inspect, shownStep };
});
