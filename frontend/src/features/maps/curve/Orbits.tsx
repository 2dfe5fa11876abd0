/** Where one run on a curve rests, against its rate. Past 2/λ one place becomes two, then four, and then chaos. */

import { computed } from "@preact/signals";
import { Select } from "../../../controls/Select.tsx";
import { formatNumber } from "../../../format.ts";
import type { Orbits as Answer } from "../../../generated.ts";
import type { Point, Window } from "../../../geometry.ts";
import { boxWithin, contains, flatFrame, type Frame } from "../../../plots/frame.ts";
import type { Gestures } from "../../../plots/gestures.ts";
import { axisRoom, axisTitles, concealedSign, smallPrint } from "../../../plots/legend.ts";
import type { Mark } from "../../../plots/marks.ts";
import { type Drawing, Plot } from "../../../plots/Plot.tsx";
import { flatLayout } from "../../../plots/plotly.ts";
import { placed } from "../../../plots/StartHandle.tsx";
import { perFigure, useFigure } from "../../../state/context.ts";
import { simpleJob } from "../../../state/requests.ts";
import { surfaceOf } from "../../../state/surface.ts";
import { runColor } from "../../../state/theme.ts";
import { mapAxesOf } from "../hyper/axes.ts";
import { runChoices } from "../../../workbench/RunLook.tsx";
import { mapsOf } from "../state.ts";
import { MapStatus } from "../Status.tsx";

export const orbitsOf = perFigure((figure) => {
  const { commit, concealed, editRun, editable, resource, sceneToCompute, subject } = figure;
  const { surface, surfaceInfo } = surfaceOf(figure);
  const { drawnMap } = mapsOf(figure);
  const { mappedRun, runIndex } = mapAxesOf(figure);

  /** The mapped run alone, at any rate: moving that asks for nothing new. */
  const orbits = resource(simpleJob<Answer>("orbits", true), () =>
    drawnMap.value === "orbits" && {
      scene: { ...sceneToCompute.value, runs: [{ ...sceneToCompute.value.runs[runIndex.value], lr: 1 }] },
      subject: subject.value + runIndex.value,
    });
  const color = computed(() => mappedRun.value?.color);

  function upright(frame: Frame, rate: number, text: string, line: { color: string; dash?: number[] }, y: number) {
    const { box, palette, rem, window } = frame;
    if (!contains(window, rate, window[1][0])) return [];
    const [x] = frame.project(rate, 0);
    const side = x > box.left + box.width / 2 ? -1 : 1;
    const name = smallPrint(frame, text, x + 0.3 * side * rem, box.top + y * rem, side < 0 ? "right" : "left");
    return [
      { kind: "line", points: [x, box.top, x, box.top + box.height], width: rem / 12, ...line },
      { ...name, color: line.color, halo: palette.page },
    ] as Mark[];
  }

  const orbitDrawing: Drawing = {
    part: "orbits",
    label: () => `Where ${mappedRun.value?.label} rests at every rate`,
    stale: orbits.stale,
    backdrop(sheet) {
      if (!orbits.answer.value) return null;
      const { rates, places, points: count, limit } = orbits.answer.value;
      const window: Window = [[2 * rates[0] - rates[1], rates.at(-1)!], surface.value.domain[0]];
      const frame = flatFrame(sheet, boxWithin(sheet, axisRoom(window[1]), 0.4, 1, 2.6), window);
      // A run at rest has all its points in one place, and one dot will do.
      const points = [...concealed.value ? [] : places].flatMap((x, at) => {
        const rate = rates[Math.floor(at / count)];
        const isNew = at % count < 2 || Math.abs(x - places[at - 2]) > 1e-4 * (window[1][1] - window[1][0]);
        return isNew && contains(window, rate, x) ? frame.project(rate, x) : [];
      });
      const axis = { showline: true, linecolor: sheet.palette.rule };
      const ink = runColor(sheet.palette, { color: color.value });
      return {
        frame,
        data: [],
        layout: flatLayout(frame, axis, axis),
        under: [
          { kind: "dots", points, radius: sheet.rem / 20, color: ink, opacity: 0.8 },
          ...concealed.value ? [concealedSign(frame)] : [],
          ...upright(frame, limit, `2/λ = ${formatNumber(limit)}`, { color: sheet.palette.muted, dash: [4, 4] }, 0.6),
          ...axisTitles(frame, ["learning rate", `where ${surfaceInfo.value.coordinates[0]} rests`]),
        ],
      };
    },
    marks(frame) {
      const rate = mappedRun.value?.lr as number;
      return upright(frame, rate, `lr ${formatNumber(rate)}`, { color: frame.palette.ink }, 1.8);
    },
  };

  const setRate = (frame: Frame, at: Point) =>
    editable.peek() && editRun(runIndex.peek(), { lr: placed(frame, frame.locate(...at)!)[0] });
  const gestures: Gestures = {
    kind: "chart",
    tap: (frame, at) => (setRate(frame, at), commit()),
    drag: setRate,
    release: commit,
  };
  return { gestures, orbitDrawing, orbits };
});

export function OrbitDock() {
  const { gestures, orbitDrawing, orbits, recorded, runIndex, liveRuns, setMaps, shows } = useFigure(
    orbitsOf,
    mapAxesOf,
    mapsOf,
  );
  return (
    <section class="map-dock" aria-label="Resting places">
      {shows("maps") && !recorded.value && (
        <div class="map-choices">
          <Select
            label="Mapped run"
            choices={runChoices(liveRuns.value)}
            value={String(runIndex.value)}
            onChange={(run) => setMaps({ run: +run })}
          />
        </div>
      )}
      <Plot drawing={orbitDrawing} gestures={gestures}>
        <MapStatus of={orbits} />
      </Plot>
    </section>
  );
}
