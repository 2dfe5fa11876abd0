/** The panels of a basin figure: one for each run, all on the same window. */

import type { Point, Window } from "../../../geometry.ts";
import { flatFrame, type Frame, isLopsided, type Sheet, span } from "../../../plots/frame.ts";
import { axisRoom, axisTitles } from "../../../plots/legend.ts";
import { type Backdrop, flatLayout } from "../../../plots/plotly.ts";
import { LEADING } from "../legend.ts";

/** The first panel's frame, with them all. */
export type Panelled = Frame & { panels: Frame[]; legendRows: number };

/** In rem: the room for a panel's title, for its axis's numbers and title, and between panels. */
export const [TITLE, TICKS] = [1.6, 2.6];
const GAP = 1;

function grid(sheet: Sheet, count: number, columns: number, shape: number, left: number) {
  const { rem } = sheet;
  const rows = Math.ceil(count / columns);
  const widest = (sheet.width - (left + 0.6 + GAP * (columns - 1)) * rem) / columns;
  const sized = (legendRows: number) => {
    const trim = (TITLE + TICKS + legendRows * LEADING + 0.4) * rem;
    const width = Math.max(20, Math.floor(Math.min(widest, (sheet.height / rows - trim) * shape)));
    return { columns, rows, width, height: Math.round(width / shape), trim, legendRows };
  };
  // A narrow panel's legend needs more rows.
  return [sized(1), sized(2)].find(({ width, legendRows }) => width * legendRows > 30 * rem) ??
    (sized(3).width > 0.9 * sized(2).width ? sized(3) : sized(2));
}

/** As large as they can be at equal scales, in the middle of the sheet. A lopsided window is drawn square. */
function panelled(sheet: Sheet, count: number, window: Window): Panelled {
  const { rem } = sheet;
  const shape = isLopsided(window) ? 1 : span(window[0]) / span(window[1]);
  const margin = axisRoom(window[1]);
  const { columns, rows, width, height, trim, legendRows } = Array
    .from({ length: count }, (_, index) => grid(sheet, count, index + 1, shape, margin))
    .reduce((best, other) =>
      other.width >= best.width && other.rows < best.rows || other.width > best.width ? other : best
    );
  const left = (sheet.width + (margin - 0.6 + GAP) * rem - columns * (width + GAP * rem)) / 2;
  const top = Math.max(0, sheet.height - rows * (height + trim)) / 2 + TITLE * rem;
  const panels = Array.from({ length: count }, (_, index) =>
    flatFrame(sheet, {
      left: Math.round(left + index % columns * (width + GAP * rem)),
      top: Math.round(top + Math.floor(index / columns) * (height + trim)),
      width,
      height,
    }, window));
  return { ...panels[0], panels, legendRows };
}

/** The panels' axes. */
export function panelBackdrop(sheet: Sheet, count: number, window: Window, [x, y]: [string, string]): Backdrop {
  const frame = panelled(sheet, count, window);
  const edge = { showline: true, mirror: true, linecolor: sheet.palette.rule, tickangle: 0 };
  const { xaxis, yaxis, ...shared } = flatLayout(frame, edge, edge) as Record<string, object>;
  const layout: Record<string, object> = { ...shared, margin: { l: 0, t: 0, r: 0, b: 0, autoexpand: false } };
  // Plotly draws no axes for a subplot without a trace.
  const trace = { type: "scatter", x: [], y: [] };
  const data = frame.panels.map(({ box }, index) => {
    const number = index ? index + 1 : "";
    const [across, up] = [[box.left, box.left + box.width], [box.top + box.height, box.top]];
    const share = (pixels: number, whole: number) => Math.min(1, pixels / whole);
    const outer = box.left === frame.box.left;
    layout[`xaxis${number}`] = { ...xaxis, anchor: `y${number}`, domain: across.map((x) => share(x, sheet.width)) };
    layout[`yaxis${number}`] = {
      ...yaxis,
      anchor: `x${number}`,
      domain: up.map((y) => 1 - share(y, sheet.height)),
      showticklabels: outer,
    };
    return { ...trace, xaxis: `x${number}`, yaxis: `y${number}` };
  });
  const under = frame.panels.flatMap((panel) => axisTitles(panel, [x, panel.box.left === frame.box.left ? y : ""]));
  return { frame, data, layout, under };
}

export function nearestPanel(frame: Frame, [x, y]: Point): Frame {
  const distance = ({ box }: Frame) => Math.hypot(x - box.left - box.width / 2, y - box.top - box.height / 2);
  return (frame as Panelled).panels.reduce((best, panel) => distance(panel) < distance(best) ? panel : best);
}
