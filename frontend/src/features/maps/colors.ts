/** The colours of maps. They are soft, so that the paths over them stay loud. */

import type { Share } from "../../generated.ts";
import { plainInk } from "../../plots/vector.ts";
import type { Palette } from "../../state/theme.ts";

export type Status = NonNullable<Share["status"]>;
export type Rgb = number[];

/** Paul Tol's "light" scheme, which colour-blind readers can tell apart. */
const MINIMA = ["#77aadd", "#ee8866", "#44bb99", "#eedd88", "#ffaabb", "#99ddff", "#bbcc33", "#aaaa00"];
const GOLDEN_ANGLE = 137.508;

/** The endings at no listed minimum are flat and nearly grey, so that none passes for a basin. */
export const ENDINGS: Record<Status, { name: string; color: string }> = {
  converged: { name: "other minima", color: "#c4b5d9" },
  hovering: { name: "unsettled", color: "#cdd2d8" },
  saddle: { name: "saddle", color: "#a8968a" },
  maximum: { name: "maximum", color: "#7d5560" },
  stalled: { name: "stalled", color: "#8b949e" },
  escaped: { name: "escaped", color: "#635a7a" },
  diverged: { name: "diverged", color: "#343a46" },
  undefined: { name: "undefined", color: "#62665c" },
  max_steps: { name: "unsettled", color: "#cdd2d8" },
  stopped: { name: "stopped early", color: "#8b949e" },
  failed: { name: "raised an error", color: "#9c4a4a" },
  recorded: { name: "recorded", color: "#8b949e" },
};

const known: Record<string, Rgb> = {};
export const rgb = (color: string): Rgb =>
  known[color] ??= plainInk(color)[0].match(/\w\w/g)!.map((pair) => parseInt(pair, 16));
export const css = (color: Rgb): string => `rgb(${color.map(Math.round).join(" ")})`;
const mixed = (from: Rgb, to: Rgb, share: number): Rgb => from.map((part, i) => part + share * (to[i] - part));

export const minimumColor = (index: number): string =>
  MINIMA[index] ?? `oklch(0.77 0.11 ${index * GOLDEN_ANGLE % 360})`;

/** A colour from the stops, for each share from 0 to 1. */
export const ramp = (stops: Rgb[]) => (share: number): Rgb => {
  const place = Math.min(1, Math.max(0, share)) * (stops.length - 1);
  const below = Math.min(Math.floor(place), stops.length - 2);
  return mixed(stops[below], stops[below + 1], place - below);
};

/** A basin's shades: near the page's own colour for the fewest steps. */
export function shadesOf(color: string, { page, ink }: Palette): (share: number) => Rgb {
  const full = rgb(color);
  return ramp([mixed(full, rgb(page), 0.72), mixed(full, rgb(page), 0.28), mixed(full, rgb(ink), 0.17)]);
}

/** From the best settings to the worst. */
export const merit = ramp(["#fdf6c3", "#c9e8a8", "#7fcbb0", "#4da3be", "#4a74ad"].map(rgb));
