/** Surfaces made of data show their model beside the plot. */

import type { Feature } from "../../workbench/feature.ts";
import "./data.css";
import { DataPlot, dataPlotOf } from "./DataPlot.tsx";

export const data: Feature = {
  draws: (figure) => {
    const { drawing, extent } = dataPlotOf(figure);
    return ({ plots: () => [!!extent.value && drawing] });
  },
  slots: { dock: DataPlot },
  parts: { data: "Model and data" },
  suits: (figure) => dataPlotOf(figure).hasTable.value,
};
