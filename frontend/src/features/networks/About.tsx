/** What the data teaches and, on request, the settings of the data and the model. */

import { useSignal } from "@preact/signals";
import { Lockable } from "../../controls/Lockable.tsx";
import { holds, OptionControl, type Value } from "../../controls/OptionControl.tsx";
import { counted } from "../../format.ts";
import type { NetworkSpec, Option } from "../../generated.ts";
import { useFigure } from "../../state/context.ts";
import { AxesChoice, Choice, ConfusionChoice, Inputs } from "./DataChoices.tsx";
import { networkOf } from "./scene.ts";

/** These change no shape, so the runs can follow their sliders. */
const CONTINUOUS = ["noise", "init_scale"];
const FIRST_WIDTH = 8;

/** Takes effect when the gesture ends, and only if the server accepts it. */
function Revising(
  { option, value, change }: { option: Option; value: Value; change(value: Value, network: NetworkSpec): object },
) {
  const { reviseNetwork } = useFigure(networkOf);
  const draft = useSignal<Value | null>(null);
  async function apply(): Promise<void> {
    const wanted = draft.value;
    if (wanted !== null && wanted !== value) await reviseNetwork((network) => change(wanted, network));
    if (draft.value === wanted) draft.value = null;
  }
  return (
    <OptionControl
      option={option}
      value={draft.value ?? value}
      onInput={(to) => draft.value = to}
      onCommit={apply}
    />
  );
}

function Setting({ option }: { option: Option }) {
  const { editNetwork, network } = useFigure(networkOf);
  const { name } = option;
  const value = network.value[name as keyof NetworkSpec] as Value;
  if (!holds(option.when, { ...network.value })) return null;
  if (CONTINUOUS.includes(name)) {
    return <OptionControl option={option} value={value} onInput={(to) => editNetwork({ [name]: to })} />;
  }
  // Another task has other losses.
  return (
    <Revising
      option={option}
      value={value}
      change={(to) => ({ [name]: to, ...name === "task" && { loss: undefined } })}
    />
  );
}

const settings = (options: Option[] = []) =>
  options.map((option) => (
    <Lockable key={option.name} name={`network.${option.name}`}>
      <Setting option={option} />
    </Lockable>
  ));

function Layers() {
  const { network, networkInfo, offers } = useFigure(networkOf);
  if (!offers("describe")) return null;
  const [{ depth, width }, { hidden }] = [networkInfo.value, network.value];
  const deepened = (length: Value, { hidden }: NetworkSpec) => ({
    hidden: Array.from({ length: +length }, (_, layer) => hidden[layer] ?? hidden.at(-1) ?? FIRST_WIDTH),
  });
  return (
    <Lockable name="network.hidden">
      <Revising option={depth} value={hidden.length} change={deepened} />
      {hidden.map((units, layer) => (
        <Revising
          key={layer}
          option={{ ...width, label: `Units in layer ${layer + 1}` }}
          value={units}
          change={(to, { hidden }) => ({ hidden: hidden.map((own, other) => other === layer ? +to : own) })}
        />
      ))}
    </Lockable>
  );
}

function Target() {
  const { network, networkInfo, reviseNetwork } = useFigure(networkOf);
  const { table, dataset } = network.value;
  if (!table) return null;
  const names = table.columns.map((column) => column.name);
  // The task, the loss and the usable rows all follow from the target.
  const afresh = { dataset, task: undefined, loss: undefined, size: undefined, product: false, polar: false };
  return (
    <Choice
      label="Column to predict"
      names={names}
      index={names.indexOf(networkInfo.value.target)}
      choose={(index) => reviseNetwork(() => ({ ...afresh, target: names[index] }))}
    />
  );
}

function LeftOut() {
  const { networkInfo } = useFigure(networkOf);
  const { notices } = networkInfo.value;
  return notices.length ? <p class="left-out" data-testid="left-out">{notices.join(" ")}</p> : null;
}

function Settings() {
  const { networkInfo } = useFigure(networkOf);
  const { data_options, model_options, train_rows, test_rows, parameters } = networkInfo.value;
  const groups = Map.groupBy(model_options, (option) => option.group);
  return (
    <>
      <Lockable name="problem">
        <Target />
        <Inputs />
      </Lockable>
      <details>
        <summary>
          Data <small>{counted(train_rows, "row")} to train, {test_rows.toLocaleString("en")} to test</small>
        </summary>
        <ConfusionChoice />
        <AxesChoice />
        {settings(data_options)}
      </details>
      <details>
        <summary>
          Model <small>{counted(parameters, "parameter")}</small>
        </summary>
        <Layers />
        {[...groups].map(([group, options]) => (
          <div key={group} role="group" aria-label={group || undefined}>
            {group && <p class="group">{group}</p>}
            {settings(options)}
          </div>
        ))}
      </details>
    </>
  );
}

export function About() {
  const { editable, networkInfo, shows } = useFigure(networkOf);
  const { teaches, data_options, model_options } = networkInfo.value;
  const all = shows("model") && editable.value;
  const single = [...data_options, ...model_options].filter(({ name }) => shows(`option:network.${name}`));
  return (
    <section class="about" aria-label="The data and the model">
      {shows("picker") && teaches && <p>{teaches}</p>}
      <LeftOut />
      {all ? <Settings /> : settings(single)}
      {!all && shows("option:network.hidden") && <Layers />}
    </section>
  );
}
