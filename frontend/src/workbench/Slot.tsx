import { h } from "preact";
import { features, type Slots } from "./feature.ts";

/** What every feature puts in one place. */
export function Slot<Name extends keyof Slots>({ name, ...props }: { name: Name } & Slots[Name]) {
  return <>{features.map(({ slots }) => slots?.[name] && h(slots[name] as never, props))}</>;
}
