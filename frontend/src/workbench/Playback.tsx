import { Pause, Play, StepBack, StepForward } from "lucide-preact";
import { IconButton } from "../controls/IconButton.tsx";
import { Range } from "../controls/Range.tsx";
import { useFigure } from "../state/context.ts";

const SPEEDS = [0.02, 0.05, 0.1, 0.25, 0.5, 1, 2, 4];

function Scrubber() {
  const { jumpTo, steps, wholeStep } = useFigure();
  return (
    <>
      <Range
        aria-label="Step"
        max={steps.value}
        value={wholeStep.value}
        share={wholeStep.value / steps.value}
        onInput={jumpTo}
      />
      <span class="step" style={{ minWidth: `${2 * String(steps.value).length + 6}ch` }}>
        step {wholeStep.value} / {steps.value}
      </span>
    </>
  );
}

export function Playback() {
  const { playing, presenting, setView, shows, stepBy, togglePlay, view } = useFigure();
  const { speed, conceal } = view.value;
  return (
    <div class="timeline" role="group" aria-label="Playback">
      <IconButton
        class="play"
        icon={playing.value ? Pause : Play}
        label={playing.value ? "Pause" : "Play"}
        onClick={togglePlay}
      />
      <IconButton icon={StepBack} label="One step back" onClick={() => stepBy(-1)} />
      <IconButton icon={StepForward} label="One step forward" onClick={() => stepBy(1)} />
      <Scrubber />
      <select aria-label="Speed" value={speed} onChange={(event) => setView({ speed: +event.currentTarget.value })}>
        {[...new Set([...SPEEDS, speed])].map((choice) => <option key={choice} value={choice}>{choice}×</option>)}
      </select>
      {(shows("settings") || presenting.value) && (
        <label class="switch" title="Conceal the paths and results until Play">
          <input
            type="checkbox"
            role="switch"
            checked={conceal}
            onChange={() =>
              setView({ conceal: !conceal })}
          />
          Predict first
        </label>
      )}
    </div>
  );
}
