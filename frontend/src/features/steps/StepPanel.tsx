import { computed } from "@preact/signals";
import { Footprints, ScanSearch, X } from "lucide-preact";
import { IconButton } from "../../controls/IconButton.tsx";
import { Select } from "../../controls/Select.tsx";
import { Tex } from "../../controls/Tex.tsx";
import type { Window } from "../../geometry.ts";
import { Plot } from "../../plots/Plot.tsx";
import { perFigure, useFigure } from "../../state/context.ts";
import { trailing } from "../../state/derived.ts";
import type { Figure } from "../../state/figure.ts";
import { surfaceOf } from "../../state/surface.ts";
import { runChoices } from "../../workbench/RunLook.tsx";
import { cutOf } from "./cut.ts";
import { inspectionOf } from "./inspection.ts";
import { workingLines } from "./working.ts";

const workingOf = perFigure((figure) => {
  const { described, inGesture, palette, runs, scene, watch } = figure;
  const [{ shownStep }, { inspected }] = [inspectionOf(figure), surfaceOf(figure)];
  const lines = computed(() => {
    const [step, index] = [shownStep.value, inspected.value!];
    if (!step) return [];
    const { options } = described.value.runs[index];
    return workingLines(step, runs.value[index], options, palette.value, scene.value.start.length);
  });
  return { lines: trailing(lines, inGesture, watch) };
});

function Working() {
  const { lines } = useFigure(workingOf);
  return (
    <div class="working">
      {lines.value.map((line, row) => <p key={row}>{line.map((tex, at) => <Tex key={at} tex={tex} />)}</p>)}
    </div>
  );
}

function Cut() {
  const { cutDrawing, key, palette } = useFigure(inspectionOf, cutOf);
  return (
    <div class="cut">
      <p>
        Along the step:
        {key(palette.value).map(({ text, color }) => <span key={text} style={{ "--tone": color }}>{text}</span>)}
      </p>
      <Plot drawing={cutDrawing} />
    </div>
  );
}

function Panel({ index }: { index: number }) {
  const { shownStep } = useFigure(inspectionOf);
  const figure = useFigure();
  const { concealed, done, inspect, steppable, playing, shows } = useFigure(inspectionOf, surfaceOf);
  return (
    <section class="step-panel" aria-label="Inside a step" tabIndex={0}>
      <div class="step-title">
        <Select
          label="Run to look into"
          choices={runChoices(steppable.value)}
          value={String(index)}
          onChange={(chosen) => inspect(Number(chosen))}
        />
        <span>{done.value !== null && `step ${done.value} → ${done.value + 1}`}</span>
        <IconButton
          icon={ScanSearch}
          label="Zoom to this step"
          disabled={!shownStep.value}
          onClick={() => zoomToStep(figure)}
        />
        {shows("step") && <IconButton icon={X} label="Close the step" onClick={() => inspect(null)} />}
      </div>
      {shownStep.value && <Working />}
      {shownStep.value && <Cut />}
      {playing.value && <p class="waiting">Pause on a step to see inside it.</p>}
      {concealed.value && <p class="waiting">Play, then pause on a step to see inside it.</p>}
    </section>
  );
}

export function StepPanel() {
  const { inspected } = useFigure(surfaceOf);
  return inspected.value === null ? null : <Panel index={inspected.value} />;
}

function zoomToStep(figure: Figure): void {
  const { from, step, cut } = inspectionOf(figure).drawnStep.peek()!.arrays;
  const reach = Math.max(3 * Math.hypot(...step), 1e-8 * Math.hypot(...from), 1e-12);
  // A curve's heights are losses.
  const rise = Math.max(...cut.filter(Number.isFinite).map((loss) => Math.abs(loss - from[1])), 1e-8 * reach);
  const reaches = [reach, surfaceOf(figure).onCurve.peek() ? 1.5 * rise : reach];
  const window = reaches.map((half, axis) => [from[axis] - half, from[axis] + half]) as Window;
  if (Math.max(...reaches) < 1e8) figure.setView({ window });
}

export function StepButton() {
  const { inspect, inspected, steppable, offers, scene, shows } = useFigure(surfaceOf, inspectionOf);
  const firstShown = [...steppable.value].find(([, run]) => !run.hidden)?.[0] ?? -1;
  if (!scene.value.surface || !shows("step") || !offers("step") || firstShown < 0) return null;
  const isOpen = inspected.value !== null;
  return (
    <IconButton
      icon={Footprints}
      class="step-button"
      label="Inside a step"
      aria-pressed={isOpen}
      onClick={() => inspect(isOpen ? null : firstShown)}
    />
  );
}

export function RunStepButton({ index }: { index: number }) {
  const { inspect, steppable, offers, scene, shows } = useFigure(surfaceOf, inspectionOf);
  return scene.value.surface && shows("step") && offers("step") && steppable.value.has(index)
    ? (
      <div class="actions">
        <button type="button" onClick={() => inspect(index)}>
          <Footprints /> Look inside its steps
        </button>
      </div>
    )
    : null;
}
