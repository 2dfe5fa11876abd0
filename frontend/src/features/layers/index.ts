/** Optional layers on a surface, and the error of finite differences. */

import { surfaceOf } from "../../state/surface.ts";
import type { Feature } from "../../workbench/feature.ts";
import { DifferenceError } from "./DifferenceError.tsx";
import { LayerMenu } from "./LayerMenu.tsx";
import "./layers.css";
import { layersOf } from "./layers.ts";
import { StabilityMark } from "./StabilityMark.tsx";

export const layers: Feature = {
  slots: { toolbar: LayerMenu, track: StabilityMark, run: DifferenceError },
  draws: (figure) => {
    const { curvatureLayer, layerMarks, showsAngles } = layersOf(figure);
    return ({ under: layerMarks, over: curvatureLayer, showsAngles });
  },
  parts: { layers: "Terrain layers" },
  suits: (figure) => surfaceOf(figure).onSurface.value,
};
