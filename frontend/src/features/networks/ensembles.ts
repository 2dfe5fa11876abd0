/** What is measured of ensembles: their members' scores, and the parts of their error. */

import { computed } from "@preact/signals";
import { formatNumber, formatShare } from "../../format.ts";
import type { Run } from "../../generated.ts";
import type { Frame } from "../../plots/frame.ts";
import { smallPrint } from "../../plots/legend.ts";
import { boxPath, type Label, type Mark } from "../../plots/marks.ts";
import { nameMarks } from "../../plots/paths.ts";
import type { Drawing } from "../../plots/Plot.tsx";
import { blankBackdrop } from "../../plots/plotly.ts";
import { textWidth } from "../../plots/text.ts";
import { perFigure } from "../../state/context.ts";
import { runColor } from "../../state/theme.ts";
import { type Floats, rowAt, type Track, tracksOf } from "../../state/tracks.ts";

/** The series that a run has one of for each member, such as `fold_loss`. */
export const ofMembers = (series: Track["series"], name: string): Floats[] =>
  Object.keys(series).filter((key) => key.startsWith(`${name}.`)).map((key) => series[key]);

/** For a run's card: the mean of its folds' scores, and their standard deviation. */
export function foldScores(series: Track["series"], row: number, classifies: boolean): [string, string][] {
  const quantity = classifies ? "accuracy" : "loss";
  const scores = ofMembers(series, `fold_${quantity}`).map((own) => own[row]);
  if (!scores.length) return [];
  const mean = scores.reduce((sum, score) => sum + score) / scores.length;
  const spread = Math.hypot(...scores.map((score) => score - mean)) / Math.sqrt(scores.length - 1);
  const text = (value: number) => classifies ? formatShare(value, 1) : formatNumber(value, 2);
  return [[`${quantity} on ${scores.length} folds`, `${text(mean)} ± ${text(spread)}`]];
}

interface Piece {
  name: string;
  value: number;
  /** Of the run's colour. The classes' colours are taken by the tiles beside it. */
  opacity: number;
}

function piecesOf({ bias2, variance, noise }: Track["series"], row: number): Piece[] {
  const knowsNoise = !Number.isNaN(noise[row]);
  return [
    ...knowsNoise ? [{ name: "noise", value: noise[row], opacity: 0.14 }] : [],
    { name: knowsNoise ? "bias²" : "bias² + noise", value: bias2[row], opacity: 0.42 },
    { name: "variance", value: variance[row], opacity: 1 },
  ];
}

const totalOf = (pieces: Piece[]) => pieces.reduce((sum, { value }) => sum + value, 0);

const block = (left: number, top: number, width: number, height: number, color: string, opacity: number): Mark => (
  { kind: "shape", path: boxPath({ left, top, width, height }), color, opacity }
);

function keyMarks(frame: Frame, pieces: Piece[], top: number): Mark[] {
  const { box, palette, rem } = frame;
  let left = box.left;
  return pieces.flatMap(({ name, opacity }) => {
    const label = smallPrint(frame, name, left + rem, top + 0.6 * rem);
    const swatch = block(left, label.y - 0.35 * rem, 0.7 * rem, 0.7 * rem, palette.ink, opacity);
    left += 2 * rem + textWidth(label);
    return [swatch, label];
  });
}

/** A run's name and total, above a bar whose pieces carry their values where those fit. */
function barMarks(frame: Frame, run: Run, pieces: Piece[], top: number, height: number, longest: number): Mark[] {
  const { box, palette, rem } = frame;
  const [y, thickness] = [top + 0.6 * rem, Math.max(0.25 * rem, Math.min(3.2 * rem, height - 1.6 * rem))];
  const total: Label = {
    ...smallPrint(frame, pieces.length ? formatNumber(totalOf(pieces), 2) : "?", box.left + box.width, y),
    align: "right",
  };
  let left = box.left;
  const bar = pieces.flatMap(({ value, opacity }): Mark[] => {
    const [from, width] = [left, Math.min(box.width * value / longest, box.left + box.width - left)];
    if (!(width > 0)) return [];
    left += width;
    const label: Label = {
      ...smallPrint(frame, formatNumber(value, 2), from + width / 2, y + 0.65 * rem + thickness / 2),
      align: "center",
      color: opacity < 1 ? palette.ink : palette.page,
    };
    const fits = thickness > rem && textWidth(label) + rem / 3 < width;
    return [block(from, y + 0.65 * rem, width, thickness, runColor(palette, run), opacity), ...fits ? [label] : []];
  });
  return [...nameMarks(frame, run, box.left, y, box.width - textWidth(total) - rem).marks, total, ...bar];
}

export const errorSplitOf = perFigure((figure) => {
  const { concealed } = figure;
  const { shownTracks, tracksAreStale } = tracksOf(figure);
  const ensembles = computed(() => shownTracks.value.filter(({ track }) => track.series.variance));
  const errorSplit: Drawing = {
    part: "ensemble",
    label: () => "Members’ squared error on the test rows",
    key: () => ensembles.value.length ? [] : [{ text: "This needs a run with several members, side by side." }],
    stale: tracksAreStale,
    backdrop: blankBackdrop,
    marks(frame, step) {
      const [shown, { box, rem }] = [ensembles.value, frame];
      if (!shown.length) return [];
      const at = (when: number) => shown.map(({ track }) => piecesOf(track.series, Math.floor(rowAt(track, when))));
      // The bars fill the width at the end, and until then shrink to fit.
      const [now, last] = [at(step), at(Infinity)];
      const longest = Math.max(...[...now, ...last].map(totalOf).filter(Number.isFinite));
      const height = Math.min(6 * rem, (box.height - 1.6 * rem) / shown.length);
      const top = box.top + (box.height - 1.6 * rem - shown.length * height) / 2;
      const bars = shown.flatMap(({ run }, place) =>
        barMarks(
          frame,
          run,
          concealed.value ? [] : now[place],
          top + 1.6 * rem + place * height,
          height,
          longest,
        )
      );
      return [...keyMarks(frame, now[0], top), ...bars];
    },
  };
  return { errorSplit };
});
