/** Functions of one number and of many. They share the surfaces' page, and take the place of its plot. */

import type { Feature } from "../../workbench/feature.ts";
import { CurvePlot, curvePlotOf } from "./CurvePlot.tsx";
import "./functions.css";
import { ManyViews, ViewChoices } from "./ManyViews.tsx";
import { sidesOf } from "./sides.ts";
import { sliceOf } from "./slice.ts";
import { functionOf } from "./state.ts";

export const functions: Feature = {
  slots: { toolbar: ViewChoices },
  draws(figure) {
    const { inMany, onCurve, showsPlane } = functionOf(figure);
    const { curveDrawing } = curvePlotOf(figure);
    const { slicePlot, sliceNote } = sliceOf(figure);
    const { sideDrawings } = sidesOf(figure);
    return {
      insteadOfPlot: () => onCurve.value ? CurvePlot : inMany.value && ManyViews,
      plots: () => [onCurve.value && curveDrawing, showsPlane.value && slicePlot.drawing, ...sideDrawings.value],
      notes: () => [showsPlane.value && sliceNote.value],
    };
  },
};
