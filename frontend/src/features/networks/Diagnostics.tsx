import { Activity } from "lucide-preact";
import { Select } from "../../controls/Select.tsx";
import { Chart, type Plotted } from "../../plots/Chart.tsx";
import { type Drawing, Plot } from "../../plots/Plot.tsx";
import { useFigure } from "../../state/context.ts";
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

function Panel({ name, drawing }: { name: Diagnostic; drawing: Drawing }) {
  const { palette } = useFigure();
  return (
    <div class="panel">
      <div class="chart-title">
        <strong>{TITLES[name]}</strong>
        {name === "gradients" && "by layer"}
        {name === "ensemble" && "of a member, on test rows"}
        {name === "line" && <LineEnds />}
      </div>
      {drawing.key?.(palette.value).map(({ text }) => <p key={text} class="chart-note">{text}</p>)}
      {name === "sharpness" ? <Chart drawing={drawing as Drawing & Plotted} /> : <Plot drawing={drawing} />}
    </div>
  );
}

/** Those of the `plots` that are unfolded. */
export function Diagnostics({ plots }: { plots: Partial<Record<Diagnostic, Drawing>> }) {
  const shown = useFigure(networkPartsOf).shownDiagnostics.value.filter((name) => plots[name]);
  if (!shown.length) return null;
  return (
    <section class="diagnostics" aria-label="Diagnostics">
      {shown.map((name) => <Panel key={name} name={name} drawing={plots[name]!} />)}
    </section>
  );
}
