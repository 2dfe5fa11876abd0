/** What each run has learnt by the step on show, as small multiples in one figure. */

import { computed } from "@preact/signals";
import { formatNumber, formatShare } from "../../format.ts";
import { bestGrid, flatFrame, type Frame, isLopsided, span } from "../../plots/frame.ts";
import type { Boundary, Confusion, Curve, Features, Gallery, Points, Run } from "../../generated.ts";
import { type Box, boxPath, type Label, type Mark } from "../../plots/marks.ts";
import { textWidth } from "../../plots/paint.ts";
import { nameMarks } from "../../plots/paths.ts";
import { type Drawing, Plot } from "../../plots/Plot.tsx";
import { blankBackdrop } from "../../plots/plotly.ts";
import { perFigure, useFigure } from "../../state/context.ts";
import { tracksOf } from "../../state/tracks.ts";
import { boundaryMarks } from "./boundary.ts";
import { confusionMarks } from "./confusion.ts";
import { galleryMarks } from "./gallery.ts";
import { layOutKey } from "./key.ts";
import { memberMarks } from "./members.ts";
import { frameAt, perRunJob, withMessages } from "./results.ts";
import { networkOf } from "./scene.ts";
import { dataMarks, errorMark, featureMarks, fitMarks } from "./tiles.ts";

type Prediction = Boundary | Curve | Features | Gallery | Confusion;

const TITLES = {
  boundary: "Decision boundaries",
  curve: "Fitted curves",
  features: "First-layer features",
  gallery: "Test images",
  confusion: "Confusion matrices",
};
/** The range of a tile's width over its height, and the gap between tiles in rem. */
const SHAPES = {
  boundary: { narrowest: 1, widest: 1.25, gap: 0.8 },
  curve: { narrowest: 1, widest: 1.7, gap: 0.8 },
  features: { narrowest: 1.5, widest: 1.5, gap: 1.5 },
  gallery: { narrowest: 1.51, widest: 1.51, gap: 1.5 },
  confusion: { narrowest: 1, widest: 1.5, gap: 1.8 },
};
const TITLE_HEIGHT = 1.5;

/** Axes in the same units get equal scales, so that a circle is round. */
function shapesOf(view: Prediction["type"], points: Points | null) {
  if (!points?.same_units || isLopsided(points.window)) return SHAPES[view];
  const shape = span(points.window[0]) / span(points.window[1]);
  return { ...SHAPES[view], narrowest: shape, widest: shape };
}

/** The largest tiles that fit, centred in the room. Each has space for its title above it. */
function tilesIn(room: Box, count: number, shapes: typeof SHAPES.boundary, rem: number): Box[] {
  const { narrowest, widest } = shapes;
  const [title, gap] = [TITLE_HEIGHT * rem, shapes.gap * rem];
  const { columns, rows, width, height } = bestGrid(count, (columns, rows) => {
    const across = (room.width + gap) / columns - gap;
    const height = Math.max(1, Math.min(across / narrowest, room.height / rows - title));
    const width = Math.max(1, Math.min(across, widest * height));
    return { width, height, size: width * height };
  });
  const left = room.left + (room.width + gap - columns * (width + gap)) / 2;
  const top = room.top + (room.height - rows * (height + title)) / 2 + title;
  return Array.from({ length: count }, (_, index) => ({
    left: left + index % columns * (width + gap),
    top: top + Math.floor(index / columns) * (height + title),
    width,
    height,
  }));
}

/** Each tile's name and score. The scores are worded alike: in the longest form that fits all those with room for any. */
function titleMarks(tiles: { tile: Frame; run: Run; scores: string[] }[]): Mark[] {
  const titles = tiles.map(({ tile, run, scores }) => {
    const { box, rem, palette } = tile;
    const y = box.top - 0.65 * rem;
    const name = nameMarks(tile, run, box.left, y, box.width + 0.5 * rem);
    const fitting = scores
      .map((text): Label => (
        { kind: "text", text, x: box.left + box.width, y, size: 0.87 * rem, align: "right", color: palette.muted }
      ))
      .filter((label) => name.width + textWidth(label) + rem / 2 <= box.width);
    return { name, fitting, tooLong: fitting.length && scores.length - fitting.length };
  });
  const form = Math.max(...titles.map(({ tooLong }) => tooLong));
  return titles.flatMap(({ name, fitting, tooLong }) => [...name.marks, ...fitting.slice(form - tooLong).slice(0, 1)]);
}

export const predictionsOf = perFigure((figure) => {
  const { concealed, offers, resource, runs, shows } = figure;
  const { classifies, networkInfo, networkView, question } = networkOf(figure);
  const { tracks } = tracksOf(figure);

  const showsConfusion = computed(() => networkView.value.confusion && classifies.value && offers("confusion"));
  const axes = computed(() => networkView.value.axes);
  const pictures = resource(
    perRunJob<Prediction, Points>("predictions"),
    () => shows("predictions") && !showsConfusion.value && question({ axes: axes.value }),
  );
  const matrices = resource(
    perRunJob<Prediction>("confusion"),
    () => shows("predictions") && showsConfusion.value && question(),
  );
  const predictions = computed(() => showsConfusion.value ? matrices : pictures);
  const points = computed(() => !showsConfusion.value && pictures.answer.value?.shared || null);
  const kind = computed(() => showsConfusion.value ? "confusion" : points.value?.view);

  /** The score at the step that the tile shows, in three forms, each shorter than the last. */
  function scoresOf(index: number, step: number): string[] {
    const { series, ending } = tracks.value[index] ?? {};
    if (!series || concealed.value) return [];
    const row = frameAt({ step: series.step }, step);
    if (ending?.status === "diverged" && row === series.step.length - 1) return Array(3).fill("diverged");
    const score = (classifies.value ? series.test_accuracy : series.test_loss)[row];
    if (!Number.isFinite(score)) return [];
    const text = classifies.value ? formatShare(score) : formatNumber(score, 2);
    return [`test ${classifies.value ? "accuracy" : "loss"} ${text}`, `test ${text}`, text];
  }

  function tileMarks(tile: Frame, run: Run, message: Prediction | undefined, step: number): Mark[] {
    const frame = message ? frameAt(message, step) : 0;
    if (message?.type === "features") return featureMarks(tile, message, frame);
    if (!points.value) {
      const { classes } = networkInfo.value;
      const fits = message?.type === "confusion" && message.counts.length === message.step.length * classes.length ** 2;
      return fits ? confusionMarks(tile, message, frame, classes) : [];
    }
    if (points.value.view === "gallery") {
      return galleryMarks(tile, points.value, message?.type === "gallery" ? message : undefined, frame);
    }
    const { train_rows, test_rows } = networkInfo.value;
    const used = (Number(run.data_size) || Infinity) * points.value.x.length / (train_rows + test_rows);
    const members = message?.type === "boundary" || message?.type === "curve"
      ? memberMarks(tile, message, frame, run)
      : [];
    const boundary = message?.type === "boundary" ? boundaryMarks(tile, message, frame, classifies.value) : null;
    const marks = [
      ...boundary ? [boundary.shading, boundary.edge] : [],
      // Pale behind an ensemble, whose thin lines they would hide.
      ...dataMarks(tile, points.value, classifies.value, used).map((mark) =>
        members.length ? { opacity: 0.4, ...mark } : mark
      ),
      ...members,
      // What they answer together stands out from them.
      ...boundary && members.length ? [{ ...boundary.edge, width: tile.rem / 7, opacity: 1 }] : [],
      ...message?.type === "curve" ? fitMarks(tile, message, frame, run, classifies.value) : [],
      ...message && "wrong" in message && message.wrong ? [errorMark(tile, points.value, message.wrong, frame)] : [],
    ];
    const path = boxPath(tile.box);
    return [
      { kind: "group", marks, clip: path },
      { kind: "shape", path, color: tile.palette.rule, stroke: { width: 1, join: "round" } },
    ];
  }

  const predictionTiles: Drawing = {
    part: "predictions",
    label() {
      const view = kind.value;
      return !view || (view === "boundary" && !classifies.value) ? "Predictions" : TITLES[view];
    },
    role: "strip",
    stale: computed(() => predictions.value.stale.value),
    backdrop: blankBackdrop,
    marks(frame, step) {
      const [shown, { box, rem }] = [withMessages(runs.value, predictions.value.answer.value?.runs), frame];
      if (!kind.value || !shown.length) return [];
      const hasMembers = shown.some(({ message }) =>
        message?.type === "curve" ? message.members : message?.type === "boundary" && message.member_label
      );
      const hasUnused = shown.some(({ run }) => (Number(run.data_size) || Infinity) < networkInfo.value.train_rows);
      const key = layOutKey(frame, points.value, networkInfo.value, box.width, { hasMembers, hasUnused });
      const room = { ...box, height: box.height - key.height - 0.2 * rem };
      const boxes = tilesIn(room, shown.length, shapesOf(kind.value, points.value), rem);
      const tiles = shown.map(({ run, index, message }, place) => {
        const tile = flatFrame(frame, boxes[place], points.value?.window ?? frame.window);
        const scores = message ? scoresOf(index, message.step[frameAt(message, step)]) : [];
        return { tile, run, scores, marks: tileMarks(tile, run, message, step) };
      });
      const [left, top] = [box.left + (box.width - key.width) / 2, boxes.at(-1)!.top + boxes[0].height + 0.2 * rem];
      return [...tiles.flatMap(({ marks }) => marks), ...titleMarks(tiles), {
        kind: "group",
        marks: key.marks,
        matrix: [1, 0, 0, 1, left, top],
      }];
    },
  };
  return { points, predictionTiles, showsConfusion };
});

export function Predictions() {
  const { predictionTiles } = useFigure(predictionsOf);
  return <Plot drawing={predictionTiles} class="predictions strip" />;
}
