/** Every start, every setting or many seeds at once, and the fair race. */

import type { Feature } from "../../workbench/feature.ts";
import { BasinPanels } from "./basins/BasinPanels.tsx";
import { basinDrawingOf } from "./basins/drawing.ts";
import { cloudMarksOf } from "./cloud/marks.ts";
import { cloudOf } from "./cloud/results.ts";
import { orbitsOf } from "./curve/Orbits.tsx";
import { stripsOf } from "./curve/strips.ts";
import { FairRace } from "./FairRace.tsx";
import { hyperDrawingOf } from "./hyper/drawing.ts";
import { MapChooser } from "./MapChooser.tsx";
import "./maps.css";
import { Dock, OverPlot } from "./slots.tsx";
import { mapsOf } from "./state.ts";

export const maps: Feature = {
  slots: { toolbar: MapChooser, dock: Dock, plot: OverPlot, runActions: FairRace },
  draws: (figure) => {
    const { drawnMap } = mapsOf(figure);
    const { basinDrawing } = basinDrawingOf(figure);
    const { hyperDrawing } = hyperDrawingOf(figure);
    const { cloud } = cloudOf(figure);
    const { bandKey, bandMarks, cloudHeadroom, cloudLegend, cloudLetters, cloudMarks } = cloudMarksOf(figure);
    const { orbitDrawing } = orbitsOf(figure);
    const { stripMarks, stripRoom } = stripsOf(figure);
    return ({
      plots: () => [
        drawnMap.value === "basins" && basinDrawing,
        drawnMap.value === "hypermap" && hyperDrawing,
        drawnMap.value === "orbits" && orbitDrawing,
      ],
      footroom: stripRoom,
      insteadOfPlot: () => drawnMap.value === "basins" && BasinPanels,
      paths: () => cloud.value !== null && "faint",
      under: (frame, step) => [...stripMarks(frame), ...cloudMarks(frame, step)],
      over: cloudLetters,
      legend: cloudLegend,
      headroom: cloudHeadroom,
      chart: bandMarks,
      chartKey: bandKey,
    });
  },
  parts: { maps: "Map choices", race: "Fair race" },
  suits: ({ liveRuns }) => liveRuns.value.size > 0,
  serverParts: ["maps", "race"],
};
