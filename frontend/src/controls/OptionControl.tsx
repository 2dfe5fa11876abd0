/** The control for any declared option. */

import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { choiceTitle } from "../format.ts";
import type { Condition, Option } from "../generated.ts";
import { useFigure } from "../state/context.ts";
import { NumberBox } from "./NumberBox.tsx";
import { Range } from "./Range.tsx";
import { shareOf, valueOf } from "./scales.ts";
import { Select } from "./Select.tsx";
import { Tex } from "./Tex.tsx";

export type Value = Option["default"];

interface Props {
  option: Option;
  value: Value;
  onInput: (value: Value) => void;
  /** Ends the gesture. */
  onCommit?: () => void;
  /** Whose option it is, for screen readers. */
  owner?: string;
  /** Drawn on the slider's track. */
  children?: ComponentChildren;
}

export const holds = (condition: Condition | null, values: Record<string, unknown>): boolean =>
  !condition || condition.values.includes(values[condition.name] as Value);

const NOTCHES = 200;

export function OptionControl({ option, value, onInput, owner, children, ...props }: Props) {
  const { commit } = useFigure();
  const { onCommit = commit } = props;
  const label = [owner, option.label || option.name].filter(Boolean).join(" ");
  const set = (value: Value) => (onInput(value), onCommit());
  const title = (
    <span class="option-title">
      {option.label} {option.symbol && <Tex tex={option.symbol} />}
    </span>
  );
  if (option.kind === "toggle") {
    return (
      <label class="option" title={option.help}>
        {title}
        <input type="checkbox" role="switch" aria-label={label} checked={value === true} onChange={() => set(!value)} />
      </label>
    );
  }
  if (option.kind === "choice") {
    const choices = Object.fromEntries(option.choices.map((name) => [name, choiceTitle(name)]));
    return (
      <div class="option" title={option.help}>
        {title}
        <Select label={label} choices={choices} value={value as string} onChange={set} />
      </div>
    );
  }
  return (
    <div class="option" title={option.help}>
      {title}
      <span class="track">
        <Slider {...{ option, label, onInput, onCommit }} value={value as number} />
        {children}
      </span>
      <NumberBox
        label={`${label} value`}
        value={value as number}
        limits={option.limits ?? option.range}
        whole={option.kind === "integer"}
        onChange={set}
      />
    </div>
  );
}

interface SliderProps extends Required<Pick<Props, "option" | "onInput" | "onCommit">> {
  label: string;
  value: number;
}

function Slider({ option, label, value, onInput, onCommit }: SliderProps) {
  const [low, high] = option.range;
  const notches = option.kind === "integer" && option.scale === "linear" ? Math.min(NOTCHES, high - low) : NOTCHES;
  // Neighbouring notches can round to one value; the thumb stays on the one that it was moved to.
  const notch = useRef(0);
  if (valueOf(option, notch.current / notches) !== value) notch.current = Math.round(shareOf(option, value) * notches);
  return (
    <Range
      aria-label={label}
      aria-valuetext={String(value)}
      max={notches}
      value={notch.current}
      share={shareOf(option, value)}
      onInput={(to) => onInput(valueOf(option, (notch.current = to) / notches))}
      onCommit={onCommit}
    />
  );
}
