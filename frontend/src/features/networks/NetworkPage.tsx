import { computed } from "@preact/signals";
import { FixedProblem } from "../../controls/Lockable.tsx";
import { Words } from "../../controls/Words.tsx";
import { choiceTitle, formatNumber, formatShare } from "../../format.ts";
import { perFigure, useFigure } from "../../state/context.ts";
import type { Track } from "../../state/tracks.ts";
import type { Drawn } from "../../workbench/feature.ts";
import { RunMarker } from "../../workbench/RunLook.tsx";
import { Workbench } from "../../workbench/Workbench.tsx";
import { About } from "./About.tsx";
import { DataPicker } from "./DataPicker.tsx";
import { diagnosticsOf } from "./diagnosis.ts";
import { Diagnostics, DiagnosticsSwitch } from "./Diagnostics.tsx";
import { DiagramView } from "./diagram/DiagramView.tsx";
import { diagramOf } from "./diagram/drawing.ts";
import { foldScores } from "./ensembles.ts";
import { LandscapeView, PlaneChoice } from "./LandscapeView.tsx";
import { MissingTable } from "./MissingTable.tsx";
import { networkPartsOf } from "./parts.ts";
import { weightPlaneOf } from "./plane.ts";
import { Predictions, predictionsOf } from "./Predictions.tsx";
import { networkOf } from "./scene.ts";
import { TrainingChart, trainingChartOf } from "./TrainingChart.tsx";

function Heading() {
  const { isLocked, offers, network, networkInfo } = useFigure(networkOf);
  const { title, layers } = networkInfo.value;
  return (
    <>
      {offers("describe") && !isLocked("problem") ? <DataPicker /> : <FixedProblem title={title} />}
      <span class="shape" title="Inputs, the units of each hidden layer, and outputs">
        {layers.join("–")} {layers.length > 2 && choiceTitle(network.value.activation)}
      </span>
    </>
  );
}

/** Names the runs where nothing else does. */
function RunKey() {
  const { drawnRuns, runs, shows, showsDiagram, showsNetwork } = useFigure(networkPartsOf, diagramOf);
  const isDiagramEnough = showsDiagram.value &&
    (drawnRuns.value.length === runs.value.length || !shows("chart"));
  if (showsNetwork.value || isDiagramEnough || shows("runs")) return null;
  return (
    <p class="readings run-key">
      {runs.value.filter((run) => !run.hidden).map((run, place) => (
        <span key={place}>
          <RunMarker run={run} /> <Words text={run.label} />
        </span>
      ))}
    </p>
  );
}

export const networkPageOf = perFigure((figure) => {
  const { runs, scene, shows, view } = figure;
  const { classifies, networkInfo } = networkOf(figure);
  const { shownDiagnostics, showsDiagram, showsLandscape, showsNetwork } = networkPartsOf(figure);
  const { landscape, weightPlane } = weightPlaneOf(figure);
  const { predictionTiles } = predictionsOf(figure);
  const { trainingChart } = trainingChartOf(figure);
  const { diagnosticPlots } = diagnosticsOf(figure);
  const { diagram } = diagramOf(figure);
  const chartIsMain = computed(() => shows("chart") && !showsNetwork.value && !showsDiagram.value);

  function outcome(series: Track["series"], row: number): [string, string][] {
    const both = (name: string, format: (value: number) => string): [string, string] => [
      `training ${name} ${format(series[name][row])}`,
      networkInfo.value.test_rows > 0 ? `test ${name} ${format(series[`test_${name}`][row])}` : "",
    ];
    return [
      both("loss", formatNumber),
      ...classifies.value ? [both("accuracy", (share) => formatShare(share, 1))] : [],
      ...foldScores(series, row, classifies.value),
    ];
  }

  const credit = computed(() => networkInfo.value.credit && `Data: ${networkInfo.value.credit}`);

  const drawn: Drawn = {
    plots: () =>
      !scene.value.network ? [] : [
        showsLandscape.value && weightPlane.drawing,
        shows("predictions") && (view.value.mode === "3d" ? { ...predictionTiles, role: undefined } : predictionTiles),
        showsDiagram.value && diagram,
        shows("chart") && (chartIsMain.value ? { ...trainingChart, role: "main", part: "chart" } : trainingChart),
        ...shownDiagnostics.value.map((name) => diagnosticPlots[name]),
      ],
    notes: () => scene.value.network ? [landscape.value?.note, credit.value] : [],
  };

  /** A 3D view needs height, and one or two tiles would leave a strip mostly empty, unless the diagram narrows it. */
  const sideBySide = computed(() => !showsDiagram.value && (view.value.mode === "3d" || runs.value.length < 3));
  return { chartIsMain, credit, drawn, outcome, sideBySide };
});

function Training() {
  const { diagnosticPlots } = useFigure(diagnosticsOf);
  const { chartIsMain, credit, outcome, shows, showsDiagram, showsLandscape, showsNetwork, sideBySide, whyRecorded } =
    useFigure(
      networkPartsOf,
      networkPageOf,
    );
  return (
    <Workbench
      toolbar={
        <>
          {shows("picker") && <Heading />}
          <RunKey />
          <DiagnosticsSwitch />
          {showsLandscape.value && <PlaneChoice />}
        </>
      }
      about={<About />}
      chart={chartIsMain.value ? null : <TrainingChart />}
      outcome={outcome}
      hasLandscape={showsLandscape.value}
    >
      <div class="network-views">
        {showsNetwork.value && (
          <div class={sideBySide.value ? "learning side-by-side" : "learning"}>
            {showsLandscape.value && <LandscapeView />}
            {shows("predictions") && <Predictions />}
          </div>
        )}
        {showsDiagram.value && <DiagramView />}
        {chartIsMain.value && (
          <section class="panel" aria-label="Chart">
            <TrainingChart />
          </section>
        )}
        <Diagnostics plots={diagnosticPlots} />
        {credit.value && <p class="chart-note credit">{credit}</p>}
        {whyRecorded.value && <p class="chart-note credit" data-testid="why-recorded">{whyRecorded}</p>}
      </div>
    </Workbench>
  );
}

export function NetworkPage() {
  const { awaitingTable } = useFigure();
  return awaitingTable.value ? <MissingTable /> : <Training />;
}
