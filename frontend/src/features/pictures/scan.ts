/** Has Plotly draw a backdrop out of sight, and reads it back as marks. */

import { boxPath, type Mark, matrixOf } from "../../plots/marks.ts";
import { blankCanvas } from "../../plots/paint.ts";
import { type Backdrop, drawBackdrop, Plotly } from "../../plots/plotly.ts";
import { baselineDrop } from "../../plots/text.ts";

/** Lend out an element that is laid out, but not seen. */
async function offscreen<Result>(work: (host: HTMLElement) => Promise<Result>): Promise<Result> {
  const host = document.body.appendChild(document.createElement("div"));
  host.inert = true;
  host.style.cssText = "position: fixed; top: 0; left: 0; width: max-content; opacity: 0; white-space: nowrap";
  try {
    return await work(host);
  } finally {
    host.remove();
  }
}

function pathOf(element: Element | null | undefined): string | undefined {
  if (!(element instanceof SVGRectElement)) return element?.getAttribute("d") ?? undefined;
  const [left, top, width, height] = [element.x, element.y, element.width, element.height].map((length) =>
    length.baseVal.value
  );
  return boxPath({ left, top, width, height });
}

function ownMarks(element: SVGGraphicsElement, style: CSSStyleDeclaration, opacity: number): Mark[] {
  const fill = { color: style.fill, opacity: opacity * +style.fillOpacity };
  if (element instanceof SVGTextElement) {
    if (!element.getNumberOfChars()) return [];
    const size = parseFloat(style.fontSize);
    const { x, y } = element.getStartPositionOfChar(0);
    const align = style.textAnchor === "end" ? "right" : style.textAnchor === "middle" ? "center" : "left";
    const anchor = x + element.getComputedTextLength() * { left: 0, center: 0.5, right: 1 }[align];
    return [{ kind: "text", text: element.textContent!, x: anchor, y: y - baselineDrop(size), size, align, ...fill }];
  }
  const path = pathOf(element);
  if (!path) return [];
  const width = parseFloat(style.strokeWidth);
  const dash = style.strokeDasharray === "none" ? undefined : style.strokeDasharray.split(",").map(parseFloat);
  const line = { color: style.stroke, opacity: opacity * +style.strokeOpacity };
  const marks: Mark[] = [];
  // Some PDF readers draw a fill with no area as a black hairline.
  const box = element.getBBox();
  if (fill.color !== "none" && fill.opacity && box.width * box.height) marks.push({ kind: "shape", path, ...fill });
  if (line.color !== "none" && line.opacity && width) {
    marks.push({ kind: "shape", path, ...line, stroke: { width, join: "round", dash } });
  }
  return marks;
}

function scan(element: Element, inherited = 1): Mark[] {
  const style = getComputedStyle(element);
  if (!(element instanceof SVGGraphicsElement) || element.tagName === "defs" || style.display === "none") return [];
  const opacity = inherited * +style.opacity;
  const marks = [...ownMarks(element, style, opacity), ...[...element.children].flatMap((one) => scan(one, opacity))];
  const transform = element.transform.baseVal.consolidate();
  const clipId = element.getAttribute("clip-path")?.match(/#([^'")]+)['"]?\)$/)?.[1];
  const clip = clipId && pathOf(document.getElementById(clipId)?.firstElementChild);
  if (!marks.length || !(transform || clip)) return marks;
  return [{ kind: "group", marks, matrix: transform ? matrixOf(transform.matrix) : undefined, clip }];
}

/** WebGL gives only pixels. */
async function photograph({ data, layout, frame: { width, height } }: Backdrop, scale: number): Promise<Mark> {
  const figure = { data, layout, config: { plotGlPixelRatio: 1.5 * scale } };
  const image = new Image();
  image.src = await Plotly.toImage(figure as never, { format: "png", width, height, scale });
  await image.decode();
  const context = blankCanvas(image.width, image.height);
  context.drawImage(image, 0, 0);
  return { kind: "picture", source: context.canvas, box: { left: 0, top: 0, width, height }, smooth: true };
}

export const backdropMarks = (backdrop: Backdrop, scale: number): Promise<Mark[]> =>
  offscreen(async (host) => {
    const { flat } = backdrop.frame;
    try {
      // An empty 3D figure loads the trace, and takes no WebGL context.
      await drawBackdrop(host, flat ? backdrop : { ...backdrop, data: [], layout: {} });
      const drawn = flat
        ? [...host.querySelectorAll(".main-svg")].flatMap((layer) => scan(layer))
        : [await photograph(backdrop, scale)];
      return [...backdrop.under ?? [], ...drawn, ...backdrop.over ?? []];
    } finally {
      Plotly.purge(host);
    }
  });
