import { useComputed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Lockable } from "../controls/Lockable.tsx";
import { OptionControl, type Value } from "../controls/OptionControl.tsx";
import { formatNumber } from "../format.ts";
import type { Option, Scene } from "../generated.ts";
import { useFigure } from "../state/context.ts";
import type { Figure } from "../state/figure.ts";

function SceneOption({ option }: { option: Option }) {
  const { edit, scene } = useFigure();
  const value = useComputed(() => scene.value[option.name as keyof Scene] as Value);
  return (
    <OptionControl
      option={option}
      value={value.value ?? option.default}
      onInput={(value) => edit(() => ({ [option.name]: value }))}
    />
  );
}

/** What all runs share. An embed may show single ones, such as `option:noise`. */
export function SceneSettings({ children }: { children?: ComponentChildren }) {
  const { described, scene, shows } = useFigure();
  const all = shows("settings");
  // Noise changes every path, so it shows even while its slider is folded away.
  const noiseNote = useComputed(() => scene.value.noise ? `noise ${formatNumber(scene.value.noise)}` : "");
  const controls = described.value.options.filter((option) => all || shows(`option:${option.name}`))
    .map((option) => (
      <Lockable key={option.name} name={option.name}>
        <SceneOption option={option} />
      </Lockable>
    ));
  if (!all || !controls.length) return <section class="settings">{controls}</section>;
  return (
    <details class="settings">
      <summary>
        {described.value.network ? "Steps, batches and seed" : "Steps, noise and start"} <small>{noiseNote}</small>
      </summary>
      {controls}
      {children}
    </details>
  );
}

/** `option:noise` means the scene's own control, though a run can override it. */
export const namesRunOption = ({ described, shows }: Figure, { name }: Option): boolean =>
  shows(`option:${name}`) && !described.value.options.some((option) => option.name === name);
