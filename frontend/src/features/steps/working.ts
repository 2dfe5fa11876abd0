/** The update rule in TeX, with one step's numbers filled in, to enough digits that it can be checked by hand. */

import type { Option, Run, Step } from "../../generated.ts";
import type { Palette } from "../../state/theme.ts";
import { toneColor } from "./tones.ts";

/** Of the step. The numbers that lead to it get one more, and those that cancellation costs. */
const STEP_DIGITS = 3;
const MOST_DIGITS = 15;

function numberTex(value: number, digits: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "\\text{undefined}" : value > 0 ? "\\infty" : "-\\infty";
  const [size, rounded] = [Math.abs(value), +value.toPrecision(Math.min(digits, MOST_DIGITS))];
  if (size === 0 || (size >= 1e-3 && size < 1e5)) return String(rounded);
  const [mantissa, exponent] = rounded.toExponential().split("e");
  return `${mantissa === "1" ? "" : `${mantissa}{\\cdot}`}10^{${+exponent}}`;
}

/** A number, or a column. Of more than three numbers, the first two stand for all `size`. */
function vectorTex(values: ArrayLike<number>, digits: (axis: number) => number, size: number): string {
  const rows = Array.from(values, (value, axis) => numberTex(value, digits(axis)));
  if (rows.length === 1) return rows[0];
  const shown = size > rows.length ? [...rows.slice(0, 2), "\\cdots"] : rows;
  return `\\begin{bmatrix}${shown.join("\\\\")}\\end{bmatrix}`;
}

/** A surface's is a symmetric matrix, given by its three entries. One of many dimensions is not written out. */
function modelTex(values: ArrayLike<number>, digits: number): string {
  const [a, b, c] = Array.from(values, (value) => numberTex(value, digits));
  if (values.length === 1) return Number.isNaN(values[0]) ? "" : a;
  return `\\begin{bmatrix}${a}&${b}\\\\${b}&${c}\\end{bmatrix}`;
}

const decade = (value: number): number => Math.floor(Math.log10(Math.abs(value)));

/** What is left when the two cancel is only rounding. */
const added = (a: number, b: number): number => Math.abs(a + b) < 1e-12 * Math.abs(a) ? 0 : a + b;

/** Rows of statements. `size` is the number of parameters. */
export function workingLines(
  { parts, arrays }: Step,
  run: Run,
  options: Option[],
  palette: Palette,
  size = 2,
): string[][] {
  const valueTex = (values: ArrayLike<number>, digits: (axis: number) => number) => vectorTex(values, digits, size);
  const digits = STEP_DIGITS + 1 + decade(3 * arrays.cancellation[0]);
  const tinted = (name: string, tex: string) => {
    const tone = name === "g" ? "gradient" : parts.find((part) => part.name === name)?.tone;
    return tone && tex ? `\\textcolor{${toneColor(palette, tone)}}{${tex}}` : tex;
  };
  // An option is shown as it was set: rounded, 0.9999 would read as 1.
  const setting = (name: string) => numberTex(run[name] as number, MOST_DIGITS);
  const filled = (name: string) => tinted(name, arrays[name] ? valueTex(arrays[name], () => digits) : setting(name));
  /** On a curve, brackets keep a number apart from its factor, its sign or its power. */
  const operand = (name: string) => size === 1 && arrays[name] ? `(${filled(name)})` : filled(name);
  /** A place, down to the step's last digit. */
  const place = (point: ArrayLike<number>) =>
    valueTex(point, (axis) => {
      const finer = decade(point[axis]) - decade(arrays.step[axis]);
      return Math.max(digits, Number.isFinite(finer) ? STEP_DIGITS + finer : 0);
    });

  const terms = parts.filter(({ kind, name }) => kind === "term" && (name !== "decay_pull" || run.weight_decay));
  const stated = parts.filter(({ kind, tex }) => kind !== "term" && tex);
  const symbols = [...stated, ...terms].map(({ tex }) => tex).join(" ");
  const constants = options.filter(({ name, group, symbol }) =>
    name !== "lr" && ["main", ""].includes(group) && symbol.startsWith("\\") && symbols.includes(symbol)
  );
  const sum = terms.map(({ name, tex }, term) => tinted(name, term ? `{}${tex}` : tex.replace(/^\+/, ""))).join(" ");
  const step = valueTex(arrays.step, () => STEP_DIGITS);
  return [
    [
      `\\theta = ${place(arrays.from)}`,
      ...parts.some(({ kind }) => kind === "simplex") ? [] : [`${tinted("g", "g")} = ${filled("g")}`],
      ...run.gradient === "exact" ? [] : [`\\text{off by } ${numberTex(arrays.error[0], STEP_DIGITS)}`],
    ],
    [
      `\\eta = ${filled("lr")}`,
      ...constants.map(({ name, symbol }) => `${symbol} = ${setting(name)}`),
      ...symbols.includes("^t") ? [`t = ${arrays.t[0]}`] : [],
    ],
    stated.map(({ name, kind, tex, working }) => {
      const result = kind === "model"
        ? tinted(name, modelTex(arrays[name], digits))
        : kind === "point"
        ? tinted(name, place(arrays[name]))
        : filled(name);
      return [tinted(name, tex), working.replace(/<(\w+)>/g, (_, key) => operand(key)), result].filter(Boolean).join(
        " = ",
      );
    }),
    terms.length > 1
      ? [`\\Delta\\theta = ${sum}`, `= ${terms.map(({ name }) => operand(name)).join(" + ")} = ${step}`]
      : [["\\Delta\\theta", sum, step].filter(Boolean).join(" = ")],
    [`\\theta + \\Delta\\theta = ${place(arrays.from.map((from, axis) => added(from, arrays.step[axis])))}`],
  ].filter((line) => line.length);
}
