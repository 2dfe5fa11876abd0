/** A surface's layers: what each asks, and how it is drawn. */

import { computed } from "@preact/signals";
import { formatNumber } from "../../format.ts";
import type { View } from "../../generated.ts";
import type { Point } from "../../geometry.ts";
import { contains, type Frame, linePoints, span } from "../../plots/frame.ts";
import { labelMarks } from "../../plots/labels.ts";
import { smallPrint } from "../../plots/legend.ts";
import { type Mark, markerPoints } from "../../plots/marks.ts";
import { memoized } from "../../plots/memo.ts";
import { textWidth } from "../../plots/paint.ts";
import { perFigure } from "../../state/context.ts";
import { probe, type Probed } from "../../state/probe.ts";
import { surfaceOf } from "../../state/surface.ts";

export type LayerName = View["layers"][number];

/** Each layer's title, and the job that it needs. */
export const LAYERS: Record<LayerName, { title: string; job: string; showsAngles?: true }> = {
  critical: { title: "Minima, saddles and maxima", job: "critical" },
  field: { title: "Gradient field", job: "field", showsAngles: true },
  flow: { title: "Gradient flow from the start", job: "flow", showsAngles: true },
  curvature: { title: "Curvature", job: "curvature", showsAngles: true },
  limit: { title: "Stability limit on SGD’s rate", job: "flow" },
};

/** The marker that stands for each kind: a triangle down, a diamond, a triangle up. */
export const KINDS = [["minimum", 4], ["saddle", 3], ["maximum", 2]] as const;
/** More points than this go without their names. So do minima, where the runs' names gather. */
const NAMED_POINTS = 14;

const criticalMarks = memoized(({ x, y, kind }: Probed, frame: Frame): Mark[] => {
  const { palette, rem } = frame;
  const found = [...kind.keys()].filter((seed) => kind[seed] >= 0 && contains(frame.window, x[seed], y[seed]));
  const few = found.length <= NAMED_POINTS;
  return KINDS.flatMap(([name, shape], code): Mark[] => {
    const places = found.filter((seed) => kind[seed] === code).map((seed) => frame.project(x[seed], y[seed]));
    const points = places.flatMap((at) => [...markerPoints(shape, ...at, (few ? 0.3 : 0.17) * rem), NaN, NaN]);
    const outline = { color: palette.ink, width: rem / 14 };
    const names = places.map(([px, py]) => ({ ...smallPrint(frame, name, px, py + rem, "center"), halo: palette.low }));
    return [{ kind: "area", points, color: code ? palette.page : palette.ink, outline }, ...few && code ? names : []];
  });
});

const fieldMarks = memoized(({ x, y, dx, dy, strength }: Probed, frame: Frame): Mark[] => {
  const nudge = 1e-3 * Math.min(span(frame.window[0]), span(frame.window[1]));
  const longest = Math.min(0.75 * frame.rem, frame.box.width / 60);
  const points = [...x.keys()].flatMap((node) => {
    if (!Number.isFinite(dx[node] + strength[node]) || !contains(frame.window, x[node], y[node])) return [];
    const [px, py] = frame.project(x[node], y[node]);
    const [qx, qy] = frame.project(x[node] + nudge * dx[node], y[node] + nudge * dy[node]);
    const scale = longest * (0.3 + 0.7 * strength[node]) / Math.hypot(qx - px, qy - py);
    const [u, v] = [(qx - px) * scale, (qy - py) * scale];
    const barb = (side: number) => [px + 0.45 * u + side * v, py + 0.45 * v - side * u];
    return [px - u, py - v, px + u, py + v, NaN, NaN, ...barb(0.28), px + u, py + v, ...barb(-0.28), NaN, NaN];
  });
  return [{ kind: "line", points, color: frame.palette.muted, width: 1, opacity: 0.7 }];
});

function flowMarks(frame: Frame, { x, y }: Probed): Mark[] {
  const { rem, palette } = frame;
  const points = linePoints(frame, x, y);
  const line: Mark = { kind: "line", points, color: palette.ink, width: rem / 11, dash: [rem / 3, rem / 4] };
  // A third of the way along, it is clear of the start and of the runs' names.
  const at = points.slice(2 * Math.floor(points.length / 6)).slice(0, 2) as Point;
  const isNamed = points.length > 12 && at.every(Number.isFinite);
  return [
    line,
    ...isNamed ? labelMarks(frame, [{ at, text: "gradient flow", color: palette.muted }], [], [points]) : [],
  ];
}

function curvatureMarks(frame: Frame, { at, x, y, eigenvalues, condition }: Probed): Mark[] {
  const { rem, palette, box, window } = frame;
  if (!contains(window, at[0], at[1]) || !Number.isFinite(eigenvalues[0])) return [];
  const reach = 3.2 * rem * Math.min(span(window[0]) / box.width, span(window[1]) / box.height);
  const points = linePoints(frame, x.map((dx) => at[0] + reach * dx), y.map((dy) => at[1] + reach * dy));
  const [larger, smaller] = [...eigenvalues].map((value) => formatNumber(value));
  const isBowl = Math.min(...eigenvalues) > 0;
  const text = `eigenvalues ${larger} and ${smaller}${
    isBowl ? `, condition number ${formatNumber(condition[0])}` : ""
  }`;
  const [px, py]: Point = frame.project(at[0], at[1]);
  const label = smallPrint(frame, text, 0, py + (py - box.top < 5 * rem ? 3.9 : -3.9) * rem);
  const width = textWidth(label);
  label.x = Math.max(box.left + 4, Math.min(px - width / 2, box.left + box.width - width - 4));
  const dash = eigenvalues[1] < 0 ? [rem / 4, rem / 4] : undefined;
  return [
    { kind: "area", points, color: palette.accent, opacity: 0.12 },
    { kind: "line", points, color: palette.accent, width: rem / 12, dash },
    { ...label, halo: palette.low },
  ];
}

export const layersOf = perFigure((figure) => {
  const { concealed, inGesture, scene, view } = figure;
  const { gridWindow, inspectedPoint, pathsArrived } = surfaceOf(figure);

  const layers = computed(() => view.value.layers);
  /** Layers wait for the first path, so that they do not compete with its compile. */
  const isOn = (name: LayerName) => layers.value.includes(name) && pathsArrived.value;

  let held: number[] | null = null;
  /** The search is too slow to follow a pan. */
  const restingWindow = computed(() => held = inGesture.value && held ? held : gridWindow.value?.flat() ?? null);

  const critical = probe(figure, "critical", () => isOn("critical") ? restingWindow.value : null);
  const field = probe(figure, "field", () => isOn("field") && gridWindow.value?.flat() || null);
  const flow = probe(figure, "flow", () => isOn("flow") || isOn("limit") ? scene.value.start : null);
  const curvature = probe(
    figure,
    "curvature",
    () => isOn("curvature") ? inspectedPoint.value ?? scene.value.start : null,
  );

  function layerMarks(frame: Frame): Mark[] {
    const flowing = layers.value.includes("flow") && !concealed.value && flow.value;
    return [
      ...field.value ? fieldMarks(field.value, frame) : [],
      ...flowing ? flowMarks(frame, flowing) : [],
      ...critical.value ? criticalMarks(critical.value, frame) : [],
    ];
  }

  const curvatureLayer = (frame: Frame): Mark[] => curvature.value ? curvatureMarks(frame, curvature.value) : [];
  const showsAngles = () => layers.value.some((name) => LAYERS[name].showsAngles);
  return { curvatureLayer, flow, layerMarks, layers, showsAngles };
});
