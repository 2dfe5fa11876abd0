import { computed } from "@preact/signals";
import { OptionControl } from "../../controls/OptionControl.tsx";
import { formatNumber, formatPoint } from "../../format.ts";
import { span } from "../../plots/frame.ts";
import { createLandscape, Landscape } from "../../plots/Landscape.tsx";
import { perFigure, useFigure } from "../../state/context.ts";
import { surfaceOf } from "../../state/surface.ts";
import { type Drawn, drawnIn } from "../../workbench/feature.ts";
import type { Outcome } from "../../workbench/RunCard.tsx";
import { Slot } from "../../workbench/Slot.tsx";
import { surfacePlaneOf } from "../../workbench/surfacePlane.ts";
import { Workbench } from "../../workbench/Workbench.tsx";
import { Formula } from "./Formula.tsx";
import { StartBoxes } from "./StartBoxes.tsx";
import { SurfaceChart, surfaceChartOf } from "./SurfaceChart.tsx";
import { SurfacePicker } from "./SurfacePicker.tsx";

export const surfacePageOf = perFigure((figure) => {
  const { shows } = figure;
  const { surfacePlane } = surfacePlaneOf(figure);
  const { onSurface, surface } = surfaceOf(figure);
  const { chart } = surfaceChartOf(figure);
  const landscape = createLandscape(figure, surfacePlane);

  const outcome: Outcome = (
    { x, y, loss },
    row,
  ) => [[formatPoint(x[row], y[row], span(surface.value.domain[0])), `loss ${formatNumber(loss[row])}`]];

  const substitute = computed(() => drawnIn(figure).map((drawn) => drawn.insteadOfPlot?.()).find(Boolean));

  const drawn: Drawn = {
    plots: () => onSurface.value ? [!substitute.value && landscape.drawing, shows("chart") && chart] : [],
  };
  return { drawn, landscape, outcome, substitute };
});

function MainPlot() {
  const { landscape, substitute } = useFigure(surfacePageOf);
  const [Other, over] = [substitute.value, <Slot key="over" name="plot" />];
  return Other ? <Other>{over}</Other> : <Landscape of={landscape}>{over}</Landscape>;
}

function About() {
  const { edit, presenting, shows, surface, surfaceInfo } = useFigure(surfaceOf);
  const { teaches, params } = surfaceInfo.value;
  return (
    <section class="about" aria-label="The surface">
      {shows("picker") && !presenting.value && teaches && <p>{teaches}</p>}
      {shows("params") && params.map((option) => (
        <OptionControl
          key={option.name}
          option={option}
          value={surface.value.params[option.name] as number}
          onInput={(value) =>
            edit(({ surface }) => ({ surface: { ...surface!, params: { ...surface!.params, [option.name]: value } } }))}
        />
      ))}
    </section>
  );
}

export function SurfacePage() {
  const { offers, outcome, shows, surfaceInfo } = useFigure(surfacePageOf, surfaceOf);
  return (
    <Workbench
      toolbar={
        <>
          {shows("picker") &&
            (offers("catalogue") ? <SurfacePicker /> : <span class="picker">{surfaceInfo.value.title}</span>)}
          {shows("formula") && <Formula />}
        </>
      }
      about={<About />}
      settings={<StartBoxes />}
      chart={<SurfaceChart />}
      outcome={outcome}
    >
      <MainPlot />
    </Workbench>
  );
}
