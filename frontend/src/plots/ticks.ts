/** A chart's vertical scale, and the numbers along it. */

import { formatNumber, formatRound, powerOfTen } from "../format.ts";
import type { Point } from "../geometry.ts";

/** How values become heights on the chart. */
export interface Scale {
  log: boolean;
  /** A log axis shows the gap to this. */
  floor: number;
  /** With this, a log axis goes on through zero to negative values, and is nearly linear within this of zero. */
  linearWithin?: number;
  /** Whether a linear axis reads in percent. */
  percent?: boolean;
}

export function lifted(value: number, { log, floor, linearWithin }: Scale): number {
  if (!log) return value;
  return linearWithin ? Math.asinh(value / linearWithin / 2) / Math.LN10 : Math.log10(Math.max(value - floor, 0));
}

/** An axis that holds few powers of ten gets their doubles and halves too, or it could not be read. */
export function logTicks(decades: number[], [low, high]: Point, room: number): object {
  if (high - low > Math.min(1.5, room / 2.1) || Math.abs(low) > 2 || Math.abs(high) > 3) {
    return { tickvals: decades, ticktext: decades.map((power) => power ? powerOfTen(power) : "1") };
  }
  const values = [0, 1, 2].flatMap((up) => [1, 2, 5].map((times) => times * 10 ** (Math.floor(low) + up)));
  return { tickvals: values.map(Math.log10), ticktext: values.map((value) => formatNumber(value)) };
}

/** Two to five round numbers, evenly spaced. */
function roundValues(low: number, high: number): number[] {
  const power = 10 ** Math.floor(Math.log10((high - low) / 2));
  const stride = power * ([5, 2].find((times) => 2 * times * power <= high - low) ?? 1);
  const first = Math.ceil(low / stride);
  return Array.from(
    { length: Math.floor(high / stride) - first + 1 },
    (_, up) => +((first + up) * stride).toPrecision(12),
  );
}

/** Zero, and powers of ten on both sides of it. An axis that holds too few of those gets other round numbers. */
export function signedTicks(scale: Scale, [low, high]: Point, room: number) {
  const stride = Math.ceil((high - low) / room);
  const least = Math.round(Math.log10(scale.linearWithin!));
  const sizes = Array.from(
    { length: Math.ceil(Math.max(-low, high) / stride) },
    (_, up) => +`1e${least + (up + 1) * stride}`,
  );
  const powers = [0, ...sizes, ...sizes.map((size) => -size)]
    .filter((value) => low <= lifted(value, scale) && lifted(value, scale) <= high);
  const [from, to] = [low, high].map((height) => 2 * scale.linearWithin! * Math.sinh(height * Math.LN10));
  const values = powers.length > 1 ? powers : roundValues(from, to);
  return { tickvals: values.map((value) => lifted(value, scale)), ticktext: values.map(formatRound) };
}
