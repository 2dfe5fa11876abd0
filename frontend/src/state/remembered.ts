/** What outlives a reload. Storage may be forbidden or full; the scene on show is in the address either way. */

import type { Scene } from "../generated.ts";
import type { Values } from "./userSet.ts";

export type Kind = "surface" | "network" | "recorded";

interface Memories extends Record<Kind, { scene: Scene; userSet: Values }> {
  theme: "light" | "dark";
  /** A student's, on one exercise. */
  [work: `work.${string}`]: Scene;
}

/** The theme and work are kept for good, and the latest scene of each kind for as long as the browser's tab lives. */
const storageOf = (name: keyof Memories) => /^(theme|work)/.test(name) ? localStorage : sessionStorage;

/** Null forgets it. */
export function remember<Name extends keyof Memories>(name: Name, value: Memories[Name] | null): void {
  try {
    if (value === null) storageOf(name).removeItem(`talweg.last.${name}`);
    else storageOf(name).setItem(`talweg.last.${name}`, JSON.stringify(value));
  } catch { /* see above */ }
}

export function remembered<Name extends keyof Memories>(name: Name): Memories[Name] | null {
  try {
    return JSON.parse(storageOf(name).getItem(`talweg.last.${name}`) ?? "null");
  } catch {
    return null;
  }
}
