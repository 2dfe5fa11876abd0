import { computed, useSignal } from "@preact/signals";
import { FixedProblem, Lockable } from "../../controls/Lockable.tsx";
import { OptionControl, type Value } from "../../controls/OptionControl.tsx";
import { formatNumber, formatPoint } from "../../format.ts";
import type { Option, Scene } from "../../generated.ts";
import { span } from "../../plots/frame.ts";
import { createLandscape, Landscape } from "../../plots/Landscape.tsx";
import { perFigure, useFigure } from "../../state/context.ts";
import { viewAfresh } from "../../state/drafts.ts";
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
  const { scene, shows } = figure;
  const { surfacePlane } = surfacePlaneOf(figure);
  const { onCurve, onSurface, surface } = surfaceOf(figure);
  const { chart } = surfaceChartOf(figure);
  const landscape = createLandscape(figure, surfacePlane);

  function place({ x, y }: Parameters<Outcome>[0], row: number): string {
    if (onSurface.value) return formatPoint(x[row], y[row], span(surface.value.domain[0]));
    return onCurve.value ? `at ${formatNumber(x[row], 4)}` : "";
  }
  const outcome: Outcome = (series, row) => [[place(series, row), `loss ${formatNumber(series.loss[row])}`]];

  const substitute = computed(() => drawnIn(figure).map((drawn) => drawn.insteadOfPlot?.()).find(Boolean));

  const drawn: Drawn = {
    plots: () => scene.value.surface ? [!substitute.value && landscape.drawing, shows("chart") && chart] : [],
  };
  return { drawn, landscape, outcome, substitute };
});

function MainPlot() {
  const { landscape, substitute } = useFigure(surfacePageOf);
  const [Other, over] = [substitute.value, <Slot key="over" name="plot" />];
  return Other ? <Other>{over}</Other> : <Landscape of={landscape}>{over}</Landscape>;
}

/** One that changes the problem's shape takes effect when it is let go, with a start to suit. */
function Parameter({ option }: { option: Option }) {
  const { edit, revise, surface } = useFigure(surfaceOf);
  const waiting = useSignal<Value | null>(null);
  const set = (surface: Scene["surface"], value: Value) => (
    { ...surface!, params: { ...surface!.params, [option.name]: value } }
  );
  const value = waiting.value ?? surface.value.params[option.name] as Value;
  if (option.traceable) {
    return (
      <OptionControl
        {...{ option, value }}
        onInput={(to) => edit(({ surface }) => ({ surface: set(surface, to) }))}
      />
    );
  }
  async function reshape(): Promise<void> {
    const to = waiting.peek();
    if (to === null) return;
    await revise(({ start, runs, view, ...rest }) =>
      option.kind === "choice" ? { ...rest, start, runs, view, surface: set(rest.surface, to) } : {
        ...rest,
        surface: set(rest.surface, to),
        runs: runs.map(({ start: _, ...run }) => run),
        view: viewAfresh(view, true),
      }
    );
    if (waiting.peek() === to) waiting.value = null;
  }
  return <OptionControl {...{ option, value }} onInput={(to) => waiting.value = to} onCommit={reshape} />;
}

function About() {
  const { presenting, shows, surfaceInfo } = useFigure(surfaceOf);
  const { teaches, params } = surfaceInfo.value;
  return (
    <section class="about" aria-label="The surface">
      {shows("picker") && !presenting.value && teaches && <p>{teaches}</p>}
      {shows("params") && params.map((option) => (
        <Lockable key={option.name} name={`surface.params.${option.name}`}>
          <Parameter option={option} />
        </Lockable>
      ))}
    </section>
  );
}

export function SurfacePage() {
  const { functionInfo, isLocked, offers, onCurve, outcome, shows, surfaceInfo, view } = useFigure(
    surfacePageOf,
    surfaceOf,
  );
  return (
    <Workbench
      toolbar={
        <>
          {shows("picker") &&
            (offers("catalogue") && !isLocked("problem")
              ? <SurfacePicker />
              : <FixedProblem title={surfaceInfo.value.title} />)}
          {shows("formula") && <Formula />}
        </>
      }
      about={<About />}
      settings={
        <Lockable name="start">
          <StartBoxes />
        </Lockable>
      }
      chart={<SurfaceChart />}
      outcome={outcome}
      hasLandscape={!functionInfo.value || (!onCurve.value && view.value.function.plane !== "none")}
    >
      <MainPlot />
    </Workbench>
  );
}
