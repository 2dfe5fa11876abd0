/** Which of a table's columns a network is given, and how its predictions are shown. */

import { Select } from "../../controls/Select.tsx";
import { Tick } from "../../controls/Tick.tsx";
import { useFigure } from "../../state/context.ts";
import { predictionsOf } from "./Predictions.tsx";
import { networkOf } from "./scene.ts";

/** With `index`, a choice of one of the names. */
export function Choice(
  { label, names, index, choose }: { label: string; names: string[]; index: number; choose(index: number): void },
) {
  const choices = { ...names } as unknown as Record<string, string>;
  return (
    <div class="option">
      <span class="option-title">{label}</span>
      <Select label={label} choices={choices} value={String(index)} onChange={(to) => choose(+to)} />
    </div>
  );
}

export function Inputs() {
  const { network, networkInfo, offers, reviseNetwork } = useFigure(networkOf);
  const [{ table }, { ignored, target }] = [network.value, networkInfo.value];
  if (!table || !offers("describe")) return null;
  const names = table.columns.map(({ name }) => name).filter((name) => name !== target);
  const used = names.filter((name) => !ignored.includes(name));
  // The product and the polar features need exactly two inputs.
  const use = (name: string, on: boolean) =>
    reviseNetwork(() => {
      const others = networkInfo.peek().ignored.filter((other) => other !== name);
      return { ignored: on ? others : [...others, name], product: false, polar: false };
    });
  return (
    <details>
      <summary>
        Inputs <small>{used.length} of {names.length} columns</small>
      </summary>
      <div class="inputs">
        {names.map((name) => <Tick key={name} title={name} on={used.includes(name)} set={(on) => use(name, on)} />)}
      </div>
    </details>
  );
}

export function ConfusionChoice() {
  const { choose, classifies, networkView, offers, shows } = useFigure(networkOf);
  if (!classifies.value || !shows("predictions") || !offers("confusion")) return null;
  return (
    <Tick
      title="Confusion matrices"
      on={networkView.value.confusion}
      set={(confusion) => choose({ confusion })}
    />
  );
}

export function AxesChoice() {
  const { choose, network, networkInfo, offers, points, showsConfusion } = useFigure(networkOf, predictionsOf);
  const [{ table }, { ignored, target }, shown] = [network.value, networkInfo.value, points.value];
  if (!table || !shown?.is_slice || showsConfusion.value || !offers("describe")) return null;
  const names = table.columns.filter(({ name, labels }) => !labels.length && ![target, ...ignored].includes(name))
    .map(({ name }) => name);
  if (names.length < 2) return null;
  const now = shown.is_projection ? null : shown.axes;

  /** Choosing the other axis's column swaps the two. */
  function put(axis: number, name?: string): void {
    if (name === undefined) return choose({ axes: "projection" });
    const other = (now ? [now[1 - axis], now[axis]] : names).find((one) => one !== name)!;
    choose({ axes: axis ? [other, name] : [name, other] });
  }
  return (
    <>
      {["Across", "Up"].map((label, axis) => (
        <Choice
          key={label}
          label={label}
          names={["Projection", ...names]}
          index={now ? 1 + names.indexOf(now[axis]) : 0}
          choose={(index) => put(axis, names[index - 1])}
        />
      ))}
    </>
  );
}
