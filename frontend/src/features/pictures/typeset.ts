/** Mathematics as marks: KaTeX lays it out, and its letters become outlines, which need no font in the reader. */

import katex from "katex";
import { boxPath, type Mark } from "../../plots/marks.ts";
import { fontAscent, outline } from "./outline.ts";
import { matrixOf, offscreen } from "./scan.ts";

/** Laid out large, so that rounding to pixels does not show. */
const SIZE = 100;

export interface Typeset {
  /** In ems, as are the next two. */
  width: number;
  above: number;
  below: number;
  at(x: number, baseline: number, size: number): Mark;
}

function marksOf(node: Node, color: string): Mark[] {
  if (node instanceof Text) {
    if (!/[^\s\u200b]/.test(node.data)) return [];
    const { fontStyle, fontWeight, fontSize, fontFamily } = getComputedStyle(node.parentElement!);
    const font = (size: number) => `${fontStyle} ${fontWeight} ${size}px ${fontFamily}`;
    const size = parseFloat(fontSize);
    const range = new Range();
    range.selectNode(node);
    const { left, top } = range.getBoundingClientRect();
    return [{ kind: "area", points: outline(node.data, font, size, left, top + fontAscent(font(size))), color }];
  }
  if (node instanceof SVGPathElement) {
    // Roots and tall brackets: long shapes, of which their span shows a part.
    const marks: Mark[] = [{ kind: "shape", path: node.getAttribute("d")!, color }];
    const clip = boxPath(node.closest("span")!.getBoundingClientRect());
    return [{ kind: "group", clip, marks: [{ kind: "group", matrix: matrixOf(node.getScreenCTM()!), marks }] }];
  }
  const marks = [...node.childNodes].flatMap((child) => marksOf(child, color));
  const height = parseFloat(getComputedStyle(node as Element).borderBottomWidth);
  if (!height) return marks;
  const { left, bottom, width } = (node as Element).getBoundingClientRect();
  return [...marks, { kind: "shape", path: boxPath({ left, top: bottom - height, width, height }), color }];
}

export const typeset = (tex: string, color: string): Promise<Typeset> =>
  offscreen(async (host) => {
    host.style.fontSize = `${SIZE}px`;
    katex.render(tex, host, { throwOnError: false, strict: false, output: "html" });
    const sitter = host.appendChild(document.createElement("span"));
    sitter.style.display = "inline-block";
    // Laying it out starts the loading of its fonts.
    host.getBoundingClientRect();
    await document.fonts.ready;
    const { left, top, bottom, width } = host.getBoundingClientRect();
    const line = sitter.getBoundingClientRect().bottom;
    const marks = marksOf(host, color);
    return {
      width: width / SIZE,
      above: (line - top) / SIZE,
      below: (bottom - line) / SIZE,
      at(x, baseline, size) {
        const by = size / SIZE;
        return { kind: "group", marks, matrix: [by, 0, 0, by, x - by * left, baseline - by * line] };
      },
    };
  });
