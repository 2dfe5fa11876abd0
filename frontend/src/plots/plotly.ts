/**
 * Plotly, which draws flat axes and the 3D surface, and the look that all figures share.
 * The build leaves out its legend, shapes, annotations and controls: draw those as marks.
 */

import type * as Library from "plotly.js";
import core from "plotly.js/lib/core.js";
import { FONT } from "../state/theme.ts";
import { boxWithin, flatFrame, type Frame, type Sheet } from "./frame.ts";
import type { Mark } from "./marks.ts";

export const Plotly = core as unknown as typeof Library;

/** Plotly's `data` and `layout`, and the frame that they set up. */
export interface Backdrop {
  data: object[];
  layout: object;
  frame: Frame;
  /** Marks that stand still, beneath what Plotly draws and above it. */
  under?: Mark[];
  over?: Mark[];
}

let loading3d: Promise<void> | undefined;

/** The 3D trace is half of Plotly's size, so it loads on first use. */
const load3d = () =>
  loading3d ??= import("plotly.js/lib/surface.js").then((trace) => Plotly.register([trace.default as never]));

export async function drawBackdrop(element: HTMLElement, { data, layout, frame }: Backdrop): Promise<void> {
  if (!frame.flat) await load3d();
  // Input is handled above Plotly. A static 3D plot would not be shown at all.
  const config = { staticPlot: frame.flat, displayModeBar: false, plotGlPixelRatio: Math.max(1.5, devicePixelRatio) };
  await Plotly.react(element, data as Library.Data[], layout, config);
}

/** The WebGL canvas of a 3D plot, drawn afresh. It holds its pixels only until the page is next painted. */
export function renderedCanvas(element: HTMLElement): HTMLCanvasElement {
  type Drawn = { _fullLayout: { scene: { _scene: { glplot: { redraw(): void; canvas: HTMLCanvasElement } } } } };
  const { glplot } = (element as unknown as Drawn)._fullLayout.scene._scene;
  glplot.redraw();
  return glplot.canvas;
}

const CLEAR = "rgba(0, 0, 0, 0)";

export const baseLayout = ({ width, height, rem, palette, box }: Frame) => ({
  width,
  height,
  margin: {
    l: box.left,
    t: box.top,
    r: width - box.left - box.width,
    b: height - box.top - box.height,
    autoexpand: false,
  },
  font: { family: FONT, size: 0.85 * rem, color: palette.muted },
  paper_bgcolor: CLEAR,
  plot_bgcolor: CLEAR,
  showlegend: false,
  hovermode: false,
  dragmode: false,
});

/** Plotly may draw under half as many as it is allowed, so a short axis is allowed more than would be roomy. */
const tickCount = (roomy: number): number => Math.round(Math.max(3, roomy, Math.min(7, 2.4 * roomy)));

/** A layout whose axes span exactly the frame's window and box. */
export function flatLayout(frame: Frame, xaxis: object = {}, yaxis: object = {}): object {
  const { box, window, palette } = frame;
  const axis = {
    type: "linear",
    zeroline: false,
    showgrid: false,
    gridcolor: palette.rule,
    ticks: "outside",
    ticklen: 4,
    tickcolor: palette.rule,
  };
  return {
    ...baseLayout(frame),
    xaxis: { ...axis, range: [...window[0]], nticks: tickCount(box.width / frame.rem / 6), ...xaxis },
    yaxis: { ...axis, range: [...window[1]], nticks: tickCount(box.height / frame.rem / 4), ...yaxis },
  };
}

/** For a drawing that is all marks. */
export function blankBackdrop(sheet: Sheet): Backdrop {
  const frame = flatFrame(sheet, boxWithin(sheet, 0.6, 0.1, 0.6, 0.1), [[0, 1], [0, 1]]);
  return { frame, data: [], layout: flatLayout(frame, { visible: false }, { visible: false }) };
}
