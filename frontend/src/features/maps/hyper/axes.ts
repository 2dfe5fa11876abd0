/** The run and the options that are mapped. The map's plane is their values, bent by their scales. */

import { computed } from "@preact/signals";
import { COUNTS_ROWS } from "../../../constants.ts";
import { BENDS } from "../../../controls/scales.ts";
import type { Axis, AxisInfo, Option } from "../../../generated.ts";
import type { Point } from "../../../geometry.ts";
import { perFigure } from "../../../state/context.ts";
import { steady } from "../../../state/derived.ts";
import { mapsOf } from "../state.ts";

type Scaled = Pick<AxisInfo, "scale">;

export const wholeAxis = (option: string): Axis => ({ option, range: null, scale: null });

export const bent = ({ scale }: Scaled, value: number): number => BENDS[scale][0](value);
export const unbent = ({ scale }: Scaled, place: number): number => BENDS[scale][1](place);
export const stretchOf = (axis: Scaled & { range: Point }) => axis.range.map((end) => bent(axis, end)) as Point;

/** Where a position from 0 to 1 along an axis lies in the plane. */
export function placeOf(axis: AxisInfo, position: number): number {
  const [low, high] = stretchOf(axis);
  return low + position * (high - low);
}

/** How far a view may reach along a scale that has no end there. */
const REACH = { linear: [-1e9, 1e9], log: [1e-15, 1e9], complement: [-1e9, 1 - 1e-9] };

export const mapAxesOf = perFigure((figure) => {
  const { described, liveRuns, runs, scene } = figure;
  const { chosen, editMaps } = mapsOf(figure);

  const runIndex = computed(() =>
    liveRuns.value.has(chosen.value.run) ? chosen.value.run : Math.max(-1, ...liveRuns.value.keys())
  );
  const mappedRun = computed(() => runs.value[runIndex.value]);

  /** The numbers that can be an axis. */
  const options = computed(() => {
    const { options = [], axes = [] } = described.value.runs[runIndex.value] ?? {};
    return options.filter(({ name, when }) =>
      axes.includes(name) && (!when || when.values.includes(mappedRun.value[when.name] as never))
    );
  });
  const trainRows = () => described.value.network!.train_rows;

  const optionNamed = (name: string): Option => options.value.find((option) => option.name === name)!;

  /** Those that the scene names, if the run has them. Otherwise its main sliders, or a network's rate and batch size. */
  const axes = steady((): Axis[] => {
    const named = chosen.value.axes;
    if (named.length && named.every(({ option }) => optionNamed(option))) return named;
    if (scene.value.network) return ["lr", "batch_size"].map(wholeAxis);
    const main = options.value.filter(({ group, structural }) => group === "main" && !structural);
    return main.slice(0, 2).map(({ name }) => wholeAxis(name));
  });

  /** A count of rows that is 0 stands for the scene's own. */
  function settingOf(option: string): number {
    const own = mappedRun.value[option] as number;
    if (own || !COUNTS_ROWS.includes(option)) return own;
    return option === "batch_size" ? scene.value.batch_size! : trainRows();
  }

  /** The slider's range, which unlike a typed formula's own does not shift with the start. Rows go by the data. */
  const usualRange = (option: string): Point | null => COUNTS_ROWS.includes(option) ? null : optionNamed(option).range;

  function limitsOf(option: string): Point {
    const { limits, range } = optionNamed(option);
    return COUNTS_ROWS.includes(option) ? [1, Math.max(2, trainRows())] : limits ?? range;
  }

  /** The shortest value that lies within `slack` of a place in the plane, and within the option's limits. */
  function valueNear(axis: Scaled & { option: string }, place: number, slack: number): number {
    const [least, most] = limitsOf(axis.option);
    const exact = unbent(axis, place);
    let digits = 1;
    while (digits < 17 && !(Math.abs(bent(axis, +exact.toPrecision(digits)) - place) <= slack)) digits++;
    return Math.min(most, Math.max(least, +exact.toPrecision(digits)));
  }

  /** Show these stretches of the plane, slid back within the options' limits. */
  function editStretches(shown: AxisInfo[], stretches: Point[]): void {
    editMaps({
      axes: shown.map((axis, index) => {
        const [[least, most], [nearest, farthest]] = [limitsOf(axis.option), REACH[axis.scale]];
        const [first, last] = stretchOf({ ...axis, range: [Math.max(least, nearest), Math.min(most, farthest)] });
        const width = Math.min(stretches[index][1] - stretches[index][0], last - first);
        const low = Math.max(first, Math.min(stretches[index][0], last - width));
        const ends = [low, low + width].map((place) => valueNear(axis, place, width / 1e4));
        return { option: axis.option, scale: axis.scale, range: ends as Point };
      }),
    });
  }
  return { axes, editStretches, mappedRun, optionNamed, options, runIndex, settingOf, usualRange, valueNear };
});
