import { Words } from "../../../controls/Words.tsx";
import { counted } from "../../../format.ts";
import { Chart } from "../../../plots/Chart.tsx";
import { span } from "../../../plots/frame.ts";
import { Landscape } from "../../../plots/Landscape.tsx";
import { useFigure } from "../../../state/context.ts";
import { Workbench } from "../../../workbench/Workbench.tsx";
import { Diagnostics, DiagnosticsSwitch } from "../Diagnostics.tsx";
import { Losses } from "../LandscapeView.tsx";
import { networkPartsOf } from "../parts.ts";
import { ScaleChoice } from "../TrainingChart.tsx";
import { recordedOf } from "./figure.ts";

function LossChart() {
  const { chart } = useFigure(recordedOf);
  return (
    <>
      <div class="chart-title">
        <strong>Loss</strong>
        <ScaleChoice />
      </div>
      <Chart drawing={chart} />
    </>
  );
}

function PlaneView() {
  const { checkpoints, landscape, note } = useFigure(recordedOf);
  return (
    <div class="learning">
      <section class="plane" aria-label="Loss landscape">
        <Landscape of={landscape} />
        <div class="small-print">
          <p class="readings">
            <Losses of={checkpoints} />
          </p>
          {note.value && <p>{note}</p>}
        </div>
      </section>
    </div>
  );
}

export function RecordedPage() {
  const { chartIsMain, diagnosticPlots, outcome, recorded, shows, showsLandscape, view } = useFigure(
    recordedOf,
    networkPartsOf,
  );
  const { title, parameters, window: [across, up] } = recorded.value;
  return (
    <Workbench
      toolbar={
        <>
          {shows("picker") && (
            <>
              <span class="picker">
                <Words text={title} />
              </span>
              <span class="shape">{counted(parameters, "parameter")}</span>
            </>
          )}
          {Object.keys(diagnosticPlots.value).length > 0 && <DiagnosticsSwitch />}
        </>
      }
      about={null}
      chart={chartIsMain.value ? null : <LossChart />}
      outcome={outcome}
      hasLandscape={showsLandscape.value}
    >
      <div class="network-views recorded" data-wide={view.value.mode === "2d" && span(across) > 1.5 * span(up)}>
        {showsLandscape.value && <PlaneView />}
        {chartIsMain.value && (
          <section class="panel" aria-label="Chart">
            <LossChart />
          </section>
        )}
        <Diagnostics plots={diagnosticPlots.value} />
      </div>
    </Workbench>
  );
}
