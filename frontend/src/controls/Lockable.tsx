import type { ComponentChildren } from "preact";
import { useFigure } from "../state/context.ts";

export const LOCKED = "Locked in this exercise";

/** Controls of one setting. Where an exercise locks it, they are disabled and show a padlock. */
export function Lockable({ name, group, children }: { name: string; group?: string; children: ComponentChildren }) {
  const { isLocked } = useFigure();
  return isLocked(name, group)
    ? <fieldset class="locked" disabled title={LOCKED}>{children}</fieldset>
    : <>{children}</>;
}

/** What stands for the button that chooses the problem, where there is no choice. */
export function FixedProblem({ title }: { title: string }) {
  const isFixed = useFigure().isLocked("problem");
  return <span class={isFixed ? "picker locked" : "picker"} title={isFixed ? LOCKED : undefined}>{title}</span>;
}
