/** The run that is looked into, and its step at the playhead. */

import { computed } from "@preact/signals";
import { holds } from "../../controls/OptionControl.tsx";
import type { PartInfo, Step } from "../../generated.ts";
import { perFigure } from "../../state/context.ts";
import { simpleJob } from "../../state/requests.ts";
import { surfaceOf } from "../../state/surface.ts";
import type { Palette } from "../../state/theme.ts";

/** Late steps are often too short to see, and the first has no history. */
const OPENING_STEP = 3;

export const inspectionOf = perFigure((figure) => {
  const { pause, position, resource, runs, sceneToCompute, seek, setView, steps, subject, view } = figure;
  const { done, inspected } = surfaceOf(figure);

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
        scene: sceneToCompute.value,
        ask: { run: inspected.value, done: done.value },
        subject: inspected.value + subject.value,
      },
  ).answer;

  /** With only the parts that apply under the run's options. */
  const shownStep = computed((): Step | null => {
    const step = answer.value;
    if (!step) return null;
    return { ...step, parts: step.parts.filter(({ when }) => holds(when, runs.value[inspected.value!])) };
  });
  return { inspect, shownStep };
});

/** Run colours are made for lines. Small digits need this much of the ink mixed in. */
const INK_SHARE = 0.18;

/** One colour for a part's arrow and for its numbers. */
export function toneColor({ runs, ink }: Palette, tone: PartInfo["tone"]): string {
  const hue =
    { gradient: runs[1], velocity: runs[2], scale: runs[7], model: runs[3], other: runs[0], plain: ink }[tone];
  const channel = (color: string, at: number) => parseInt(color.slice(at, at + 2), 16);
  const mixed = [1, 3, 5].map((at) => Math.round((1 - INK_SHARE) * channel(hue, at) + INK_SHARE * channel(ink, at)));
  return "#" + mixed.map((value) => value.toString(16).padStart(2, "0")).join("");
}
