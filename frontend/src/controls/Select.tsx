import type { ChoiceProps } from "./Segmented.tsx";

export const Select = <Value extends string>({ label, choices, value, onChange }: ChoiceProps<Value>) => (
  <select
    aria-label={label}
    value={value}
    onChange={({ currentTarget: select }) => {
      const chosen = select.value as Value;
      // It shows a choice only once that is taken, since it may be refused.
      select.value = value;
      onChange(chosen);
    }}
  >
    {(Object.keys(choices) as Value[]).map((choice) => <option key={choice} value={choice}>{choices[choice]}</option>)}
  </select>
);
