/** Numbers and endings as people read them. */

import type { Ending } from "./generated.ts";
import { lettersOf } from "./words.ts";

const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

export const powerOfTen = (exponent: number): string =>
  "10" + String(exponent).replace("-", "⁻").replace(/\d/g, (digit) => SUPERSCRIPTS[+digit]);

export function formatNumber(value: number, digits = 3): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "undefined" : value > 0 ? "∞" : "−∞";
  const size = Math.abs(value);
  if (size === 0 || (size >= 1e-3 && size < 1e5)) return String(+value.toPrecision(digits)).replace("-", "−");
  const [mantissa, exponent] = value.toExponential(Math.max(0, digits - 2)).split("e");
  return `${mantissa.replace("-", "−")}×${powerOfTen(+exponent)}`;
}

/** A round number, such as a tick's, with all the digits that it has. */
export function formatRound(value: number): string {
  const size = Math.abs(value);
  const [mantissa, exponent] = size.toExponential().split("e");
  const power = (mantissa === "1" ? "" : `${mantissa}×`) + powerOfTen(+exponent);
  return (value < 0 ? "−" : "") + (size === 0 || (size >= 1e-3 && size < 1e5) ? size : power);
}

export const formatShare = (share: number, decimals = 0): string => `${(100 * share).toFixed(decimals)}%`;

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** A point, to a ten-thousandth of the given width. */
export function formatPoint(x: number, y: number, width: number): string {
  const decimals = Math.min(15, Math.max(0, Math.ceil(3 - Math.log10(width))));
  const text = (value: number) =>
    Math.abs(value) < 1e4 ? (+value.toFixed(decimals) + 0).toFixed(decimals).replace("-", "−") : formatNumber(value);
  return `(${text(x)}, ${text(y)})`;
}

type Status = Ending["status"];

export const STATUS_HELP: Record<Status, string> = {
  converged: "At rest at a minimum.",
  hovering: "Stays near one minimum without coming to rest.",
  saddle: "At rest at a saddle point.",
  maximum: "At rest at a maximum.",
  stalled: "Has no step to take: flat ground, a singular Hessian or a failed line search.",
  escaped: "Went downhill, far outside the domain.",
  diverged: "Blew up. A smaller rate may help.",
  undefined: "Walked to where the function has no value, or into a pole.",
  max_steps: "Still on its way when the steps ran out.",
  stopped: "Stopped early, and went back to its best weights.",
  failed: "The optimizer’s own code raised an error.",
  recorded: "Computed elsewhere, and replayed here.",
};

/** The step from which a run's ending is known, or null if that is only when the steps run out. */
export const endingStep = ({ status, steps, settled }: Ending, allSteps: number): number | null =>
  status === "max_steps" ? null : status === "recorded" ? steps : settled ?? (steps < allSteps ? steps + 1 : null);

export function formatEnding(ending: Ending, allSteps: number): string {
  const [{ status }, step] = [ending, endingStep(ending, allSteps)];
  if (status === "recorded") return `recorded, ${counted(ending.steps, "step")}`;
  const word = status === "max_steps"
    ? "still going"
    : status === "saddle" || status === "maximum"
    ? `at a ${status}`
    : status;
  return step === null ? word : `${word}, step ${step}`;
}

export function shortened(text: string, letters: number): string {
  const all = lettersOf(text);
  return all.length > letters ? all.slice(0, Math.max(1, letters - 1)).join("") + "…" : text;
}

/** Names that still differ once they are cut. They get a few more letters if that does it, or else keep their ends. */
export function shortenedApart(names: string[], letters: number): string[] {
  const areApart = (cut: string[]) => new Set(cut).size === new Set(names).size;
  const starts = [0, 1, 2].map((more) => names.map((name) => shortened(name, letters + more)));
  const ends = names.map(lettersOf).map((all) =>
    (all.length > letters ? ["…", ...all.slice(1 - letters)] : all).join("")
  );
  return [...starts, ends].find(areApart) ?? starts[0];
}

const CHOICE_TITLES: Record<string, string> = {
  inverse_time: "1/t",
  warmup: "warm-up",
  cyclic: "cyclic restarts",
  scene: "as the scene",
  relu: "ReLU",
  gelu: "GELU",
  leaky_relu: "leaky ReLU",
  elu: "ELU",
  hog: "HoG",
  words: "visual words",
  histogram: "colour histogram",
  bootstrap: "bootstrap (bagging)",
  mse: "squared error",
  l1: "L1",
  huber: "Huber",
  gaussian: "Gaussian likelihood",
  cross_entropy: "cross-entropy",
  monte_carlo: "Monte Carlo",
  xavier: "Xavier",
  he: "He",
  lecun: "LeCun",
};

export const choiceTitle = (name: string): string => CHOICE_TITLES[name] ?? name.replaceAll("_", " ");
