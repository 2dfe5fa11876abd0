/** A number of the scene that one run may set for itself: a switch, and once that is on, the value. */

import { AS_SCENE } from "../constants.ts";
import { NumberBox } from "../controls/NumberBox.tsx";
import { OptionControl } from "../controls/OptionControl.tsx";
import type { Option, Run, Scene } from "../generated.ts";
import { useFigure } from "../state/context.ts";

export function Override({ index, run, option }: { index: number; run: Run; option: Option }) {
  const { editRun, scene, setRun } = useFigure();
  const { name, label } = option;
  const value = run[name] as number | number[] | typeof AS_SCENE;
  const set = (to: unknown) => editRun(index, { [name]: to });
  return (
    <>
      <OptionControl
        option={{ ...option, kind: "toggle", label: `Own ${label.toLowerCase()}`, symbol: "" }}
        owner={run.label}
        value={value !== AS_SCENE}
        onInput={(isOwn) => set(isOwn ? scene.peek()[name as keyof Scene] : AS_SCENE)}
      />
      {typeof value === "number" && <OptionControl option={option} owner={run.label} value={value} onInput={set} />}
      {Array.isArray(value) && (
        <div class="option pair">
          <span>{label}</span>
          {value.map((coordinate, axis) => (
            <NumberBox
              key={axis}
              label={`${run.label} ${label} ${option.choices[axis] ?? "xy"[axis]}`}
              value={coordinate}
              limits={option.limits!}
              onChange={(to) => setRun(index, { [name]: value.with(axis, to) })}
            />
          ))}
        </div>
      )}
    </>
  );
}
