/** A curve's basins: beneath it, a strip for each run, coloured by where each start ends. */

import { computed } from "@preact/signals";
import { UNLISTED } from "../../../constants.ts";
import type { Strips } from "../../../generated.ts";
import type { Frame } from "../../../plots/frame.ts";
import type { Mark } from "../../../plots/marks.ts";
import { nameMarks } from "../../../plots/paths.ts";
import { perFigure } from "../../../state/context.ts";
import { simpleJob } from "../../../state/requests.ts";
import { surfaceOf } from "../../../state/surface.ts";
import { ENDINGS, minimumColor } from "../colors.ts";
import { block, lettered, minimumMarks, shareMarks } from "../legend.ts";
import { mapsOf } from "../state.ts";

/** In rem: the room for each run, and that of the axis above the first. */
const [ROW, AXIS] = [2, 2.6];

export const stripsOf = perFigure((figure) => {
  const { concealed, resource, runs, view } = figure;
  const { onCurve } = surfaceOf(figure);
  const { sceneToMap, showing, shownRuns } = mapsOf(figure);
  const hasStrips = computed(() => onCurve.value && showing.value === "basins");

  const strips = resource(simpleJob<Strips>("strips", true), () =>
    hasStrips.value &&
    { scene: { ...sceneToMap.value, start: [0] }, ask: { span: view.value.window?.[0] ?? null } });

  function stripMarks(frame: Frame): Mark[] {
    if (!strips.answer.value || concealed.value) return [];
    const { minima, span: [low, high], statuses } = strips.answer.value;
    const { box, rem } = frame;
    const found = strips.answer.value.strips.filter(({ run }) => !runs.value[run].hidden);
    const marked = lettered(frame.window, minima, found.map(({ shares }) => shares));
    const rows = found.flatMap(({ run, outcome, shares }, row) => {
      const top = box.top + box.height + (AXIS + row * ROW) * rem;
      const edge = (cell: number) => {
        const [x] = frame.project(low + (high - low) * (cell - 0.5) / (outcome.length - 1), 0);
        return Math.max(box.left, Math.min(box.left + box.width, x));
      };
      // Each stretch runs on beneath the next, so that no seam shows.
      const stretches = [...outcome.keys()].filter((cell) => outcome[cell] !== outcome[cell - 1]).map((cell) => {
        const [code, left] = [outcome[cell], edge(cell)];
        const color = code < UNLISTED ? minimumColor(code) : ENDINGS[statuses[code - UNLISTED]].color;
        return block({ left, top: top + 1.1 * rem, width: edge(outcome.length) - left, height: 0.7 * rem }, color);
      });
      const name = nameMarks(frame, runs.value[run], box.left, top + 0.5 * rem, 0.4 * box.width);
      const indent = name.width + 0.8 * rem;
      const legend = shareMarks(frame, shares, marked, box.left + indent, top + 0.5 * rem, box.width - indent, 1);
      return [...stretches, ...name.marks, ...legend.marks];
    });
    return [...rows, ...minimumMarks(frame, minima, marked)];
  }
  const stripRoom = () => hasStrips.value ? ROW * shownRuns.value.length : 0;
  return { hasStrips, stripMarks, stripRoom, strips };
});
