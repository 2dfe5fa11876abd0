/** One run in the results table: how it ended, its main sliders, and the rest on request. */

import { useSignal } from "@preact/signals";
import { ChevronDown, ChevronUp, Copy, Eye, EyeOff, Focus, Trash2 } from "lucide-preact";
import { MAX_LABEL_LENGTH } from "../constants.ts";
import { Fitted } from "../controls/Fitted.tsx";
import { IconButton } from "../controls/IconButton.tsx";
import { Lockable } from "../controls/Lockable.tsx";
import { holds, OptionControl, type Value } from "../controls/OptionControl.tsx";
import { shareOf } from "../controls/scales.ts";
import { Tex } from "../controls/Tex.tsx";
import { Words } from "../controls/Words.tsx";
import { endingStep, formatEnding, STATUS_HELP } from "../format.ts";
import type { Option, Run, RunInfo } from "../generated.ts";
import { inherits } from "../overrides.ts";
import { useFigure } from "../state/context.ts";
import { withoutRun } from "../state/drafts.ts";
import type { Edit } from "../state/history.ts";
import { isRecorded, withoutLook } from "../runLabels.ts";
import { runColor } from "../state/theme.ts";
import { rowAt, type Track, tracksOf } from "../state/tracks.ts";
import { RunLook, RunMarker } from "./RunLook.tsx";
import { Override } from "./Override.tsx";
import { namesRunOption } from "./SceneSettings.tsx";
import { Slot } from "./Slot.tsx";

/** Where a run is at one of its rows, in lines of two short phrases. */
export type Outcome = (series: Track["series"], row: number) => [string, string][];

interface Props {
  index: number;
  run: Run;
  info: RunInfo;
}

function Status({ index }: { index: number }) {
  const { concealed, isStale, steps, tracks, wholeStep } = useFigure(tracksOf);
  const track = tracks.value[index];
  if (concealed.value) return <td class="status">?</td>;
  if (!track || isStale(track)) return <td class="status">…</td>;
  const { ending, series } = track;
  if (!ending) {
    return (
      <td class="status">
        {series.step ? <progress aria-label="Training" max={steps.value} value={series.step.at(-1)} /> : "…"}
      </td>
    );
  }
  if (!ending.error && wholeStep.value < (endingStep(ending, steps.value) ?? steps.value)) {
    return <td class="status">on its way</td>;
  }
  return (
    <td class="status" data-status={ending.status} title={STATUS_HELP[ending.status]}>
      {/* Beside a progress bar, “still going” would read as still computing. */}
      {series.step && ending.status === "max_steps" ? "finished" : formatEnding(ending, steps.value)}
    </td>
  );
}

function Place({ index, outcome }: { index: number; outcome: Outcome }) {
  const { concealed, isStale, tracks, wholeStep } = useFigure(tracksOf);
  const track = tracks.value[index];
  const lines = track ? outcome(track.series, Math.floor(rowAt(track, wholeStep.value))) : [["", ""]];
  return (
    <>
      {lines.map((phrases, line) => (
        <tr key={line} class="place" data-stale={isStale(track)}>
          {phrases.map((phrase, side) => <td key={side}>{!concealed.value && phrase}</td>)}
        </tr>
      ))}
    </>
  );
}

/** The error that ended it, and whether it is only replayed. */
function Remarks({ index, info }: Omit<Props, "run">) {
  const { isStale, tracks } = useFigure(tracksOf);
  const track = tracks.value[index];
  const error = track?.ending?.error;
  return !(error || info.is_recording) ? null : (
    <tr>
      <td class="run-options" colSpan={3}>
        {info.is_recording && <p class="recording">Runs in Python, so it does not follow changes.</p>}
        {error && <pre class="fault" role="status" data-stale={isStale(track)}>{error}</pre>}
      </td>
    </tr>
  );
}

const showingAlone = (index: number): Edit => ({ runs }) => {
  const alone = runs.every((run, other) => run.hidden === (other !== index));
  return { runs: runs.map((run, other) => ({ ...run, hidden: !alone && other !== index })) };
};

function Name({ index, run }: Omit<Props, "info">) {
  const { setRun } = useFigure();
  const typed = useSignal<string | null>(null);
  // The box lies unseen over the name, which can wrap and be typeset, until it has the focus.
  return (
    <span class="name">
      <span aria-hidden="true">
        <Words text={run.label} />
      </span>
      <input
        type="text"
        aria-label={`Name of ${run.label}`}
        title="Rename"
        maxLength={MAX_LABEL_LENGTH}
        data-settled={typed.value === null}
        value={typed.value ?? run.label}
        onInput={(event) => typed.value = event.currentTarget.value}
        onChange={(
          event,
        ) => (setRun(index, { label: event.currentTarget.value.trim() }), typed.value = null)}
      />
    </span>
  );
}

function RunControl({ index, run, option }: Omit<Props, "info"> & { option: Option }) {
  const { editRun } = useFigure();
  if (inherits(option) && option.kind !== "choice") return <Override {...{ index, run, option }} />;
  return (
    <OptionControl
      option={option}
      owner={run.label}
      value={run[option.name] as Value}
      onInput={(value) => editRun(index, { [option.name]: value })}
    >
      <Slot name="track" index={index} option={option} place={(value: number) => shareOf(option, value)} />
    </OptionControl>
  );
}

const RunOption = (props: Omit<Props, "info"> & { option: Option }) => (
  <Lockable name={props.option.name} group={props.option.group}>
    <RunControl {...props} />
  </Lockable>
);

function Unfolded({ index, run, info }: Props) {
  const { described, isLocked, offers, revise, runs } = useFigure();
  const groups = Map.groupBy(info.options.filter((option) => holds(option.when, run)), (option) => option.group);
  const controls = (options: Option[] = []) =>
    options.map((option) => <RunOption key={option.name} {...{ index, run, option }} />);
  const copy = withoutLook(run);
  return (
    <div class="unfolded">
      {controls(groups.get(""))}
      <p>{info.help}</p>
      <Fitted class="rule">
        {info.rule.filter((line) => holds(line.when, run)).map(({ tex }) => (
          <Tex key={tex} tex={`\\displaystyle ${tex}`} />
        ))}
      </Fitted>
      <p class="source">{info.source}</p>
      {[...groups].filter(([group]) => group && group !== "main").map(([group, options]) => (
        <details
          key={group}
          open={options.some((option) =>
            (option.kind !== "integer" || !option.default) && run[option.name] !== option.default
          ) || undefined}
        >
          <summary>{group}</summary>
          {controls(options)}
        </details>
      ))}
      <RunLook {...{ index, run }} />
      <Slot name="run" index={index} />
      {offers("describe") && !isLocked("optimizer") && (
        <div class="actions">
          {runs.value.length < described.value.max_runs && !isRecorded(run) && (
            <button
              type="button"
              onClick={() => revise((scene) => ({ ...scene, runs: [...scene.runs, copy] }))}
            >
              <Copy /> Duplicate
            </button>
          )}
          <button type="button" onClick={() => revise((scene) => withoutRun(scene, run))}>
            <Trash2 /> Remove
          </button>
        </div>
      )}
    </div>
  );
}

export function RunCard({ index, run, info, outcome }: Props & { outcome: Outcome }) {
  const { apply, palette, setRun, shows } = useFigure();
  const unfolded = useSignal(false);
  const figure = useFigure();
  const editable = shows("options");
  const main = info.options.filter((option) =>
    (option.group === "main" && shows("sliders")) || (!editable && namesRunOption(figure, option))
  );
  return (
    <tbody class={run.hidden ? "run hidden-run" : "run"} style={{ "--accent": runColor(palette.value, run) }}>
      <tr>
        <th scope="rowgroup">
          <RunMarker run={run} />
          {editable ? <Name {...{ index, run }} /> : (
            <span class="name">
              <Words text={run.label} />
            </span>
          )}
        </th>
        <Status index={index} />
        <td class="run-tools">
          <IconButton icon={Focus} label={`Show ${run.label} alone`} onClick={() => apply(showingAlone(index))} />
          <IconButton
            icon={run.hidden ? EyeOff : Eye}
            label={`${run.hidden ? "Show" : "Hide"} ${run.label}`}
            onClick={() => setRun(index, { hidden: !run.hidden })}
          />
          {editable && (
            <IconButton
              icon={unfolded.value ? ChevronUp : ChevronDown}
              label={`Options of ${run.label}`}
              aria-expanded={unfolded.value}
              onClick={() => unfolded.value = !unfolded.value}
            />
          )}
        </td>
      </tr>
      {!run.hidden && <Place index={index} outcome={outcome} />}
      {!run.hidden && <Remarks {...{ index, info }} />}
      {(!run.hidden || unfolded.value) && (
        <tr>
          <td class="run-options" colSpan={3}>
            {main.filter((option) => holds(option.when, run)).map((option) => (
              <RunOption key={option.name} {...{ index, run, option }} />
            ))}
            {unfolded.value && <Unfolded {...{ index, run, info }} />}
          </td>
        </tr>
      )}
    </tbody>
  );
}
