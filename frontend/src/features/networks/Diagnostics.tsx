import { Activity } from "lucide-preact";
import { Select } from "../../controls/Select.tsx";
import { Chart } from "../../plots/Chart.tsx";
import { Plot } from "../../plots/Plot.tsx";
import { useFigure } from "../../state/context.ts";
import { diagnosticsOf } from "./diagnosis.ts";
import { type Diagnostic, networkPartsOf } from "./parts.ts";
import { networkOf } from "./scene.ts";

export function DiagnosticsSwitch() {
  const { choose, diagnosticsFold, networkView } = useFigure(networkOf, networkPartsOf);
  const { diagnostics } = networkView.value;
  if (!diagnosticsFold.value) return null;
  return (
    <button
      type="button"
      class="fold"
      aria-expanded={diagnostics}
      onClick={() => choose({ diagnostics: !diagnostics })}
    >
      <Activity /> <span>Diagnostics</span>
    </button>
  );
}

function LineEnds() {
  const { between, choose, runs } = useFigure(networkOf);
  const pair = between.value;
  const end = (side: number, label: string) => (
    <Select
      label={label}
      choices={Object.fromEntries(runs.value.map((run, index) => [index, run.label]))}
      value={String(pair![side])}
      onChange={(index) => choose({ between: pair!.with(side, +index) as [number, number] })}
    />
  );
  return pair && <>from {end(0, "Line from")} to {end(1, "Line to")}</>;
}

const TITLES = {
  gradients: "Gradient norm",
  activations: "Activations",
  sharpness: "Sharpness",
  line: "Loss",
  ensemble: "Squared error",
};

function Panel({ name }: { name: Diagnostic }) {
  const { diagnosticPlots, palette } = useFigure(diagnosticsOf);
  return (
    <div class="panel">
      <div class="chart-title">
        <strong>{TITLES[name]}</strong>
        {name === "gradients" && "by layer"}
        {name === "ensemble" && "of a member, on test rows"}
        {name === "line" && <LineEnds />}
      </div>
      {diagnosticPlots[name].key?.(palette.value).map(({ text }) => <p key={text} class="chart-note">{text}</p>)}
      {name === "sharpness" ? <Chart drawing={diagnosticPlots[name]} /> : <Plot drawing={diagnosticPlots[name]} />}
    </div>
  );
}

export function Diagnostics() {
  const { shownDiagnostics } = useFigure(networkPartsOf);
  if (!shownDiagnostics.value.length) return null;
  return (
    <section class="diagnostics" aria-label="Diagnostics">
      {shownDiagnostics.value.map((name) => <Panel key={name} name={name} />)}
    </section>
  );
}
