/** Colours and type size, for the style sheets and the plots alike. */

import { signal } from "@preact/signals";

export const FONT = '"Source Sans 3 Variable", system-ui, sans-serif';

const LIGHT = {
  page: "#ffffff",
  raised: "#f4f6f8",
  ink: "#1b2530",
  muted: "#586573",
  rule: "#dde3e9",
  accent: "#0b62a4",
  bad: "#b3261e",
  good: "#2b7a1f",
  // The ground, from the valleys up. Paths spend their time where it is plainest.
  low: "#fffffd",
  high: "#a9bbcb",
  contour: "rgba(52, 78, 104, 0.22)",
  // Contours in 3D, which cannot be translucent.
  ridge: "#93a5b6",
  // Okabe and Ito's colour-blind-safe hues first, darkened to carry text.
  runs: [
    "#0072b2",
    "#d55e00",
    "#008a66",
    "#b5448f",
    "#a87900",
    "#22262b",
    "#2493cc",
    "#5b3fc4",
    "#8c2d1a",
    "#66801a",
    "#e0457b",
    "#667788",
  ],
};

const DARK: typeof LIGHT = {
  page: "#12171d",
  raised: "#1c242d",
  ink: "#e8edf2",
  muted: "#9dabb9",
  rule: "#2d3844",
  accent: "#6db8f2",
  bad: "#ff9b91",
  good: "#8fdc6c",
  low: "#0b0f14",
  high: "#435568",
  contour: "rgba(190, 212, 235, 0.17)",
  ridge: "#55687c",
  runs: [
    "#56b4e9",
    "#ff8a3d",
    "#2fd0a0",
    "#ee8fcb",
    "#f0d442",
    "#f2f4f6",
    "#7f9cff",
    "#b79bff",
    "#e0a088",
    "#b1d160",
    "#ff6f91",
    "#a3b3c2",
  ],
};

export type Palette = typeof LIGHT;

export const PALETTES = { light: LIGHT, dark: DARK };

/** A run's own colour, or that of its place in the palette. */
export const runColor = (palette: Palette, { color }: { color: number | string }): string =>
  typeof color === "string" ? color : palette.runs[color];

type Theme = "auto" | "light" | "dark";

const system = globalThis.matchMedia?.("(prefers-color-scheme: dark)");
const systemDark = signal(system?.matches ?? false);
system?.addEventListener("change", () => systemDark.value = system.matches);

/** The reader's choice, for every figure that names no theme of its own. */
export const readerTheme = signal<Theme>("auto");

export function isDark(theme: Theme): boolean {
  const chosen = theme === "auto" ? readerTheme.value : theme;
  return chosen === "auto" ? systemDark.value : chosen === "dark";
}

/** A palette as CSS properties. */
export const paletteStyle = ({ runs, ...colors }: Palette): Record<string, string> => ({
  "color-scheme": runs === DARK.runs ? "dark" : "light",
  ...Object.fromEntries(Object.entries(colors).map(([name, color]) => [`--${name}`, color])),
});

/** One rem in pixels, in a window of some width: larger on a projector than on a laptop. */
export const remAt = (width: number, magnification: number): number =>
  magnification * Math.min(24, Math.max(15, width / 104));

/** Presenting enlarges it as far as leaves a figure 48 × 33 rem, and the presenter as far as leaves it 24 × 20. */
export function presentedRem(width: number, height: number, enlargement: number): number {
  const within = (rem: number, across: number, down: number) => Math.min(rem, width / across, height / down);
  return within(enlargement * Math.max(remAt(width, 1), within(remAt(width, 1.4), 48, 33)), 24, 20);
}

/** The document's own rem. */
export const pageRem = signal(15);
