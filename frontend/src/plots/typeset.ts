/** Mathematics as marks: KaTeX lays it out, out of sight, and its letters and rules are read back. */

import katex from "katex";
import { KATEX } from "../words.ts";
import { boxPath, type Label, type Mark, matrixOf } from "./marks.ts";

/** Laid out large, so that rounding to pixels does not show. */
const SIZE = 100;
const MAX_KEPT = 200;

type Ink = Pick<Label, "color" | "opacity" | "halo">;

export interface Typeset {
  /** In ems, as are the next two. */
  width: number;
  above: number;
  below: number;
  at(x: number, baseline: number, size: number, ink: Ink): Mark;
}

const ruler = document.createElement("canvas").getContext("2d")!;

function marksOf(node: Node): Mark[] {
  const color = "";
  if (node instanceof Text) {
    if (!/[^\s\u200b]/.test(node.data)) return [];
    const { fontStyle: style, fontWeight, fontSize, fontFamily: family } = getComputedStyle(node.parentElement!);
    const range = new Range();
    range.selectNode(node);
    const { left: x, top } = range.getBoundingClientRect();
    ruler.font = `${style} ${fontWeight} ${fontSize} ${family}`;
    const y = top + ruler.measureText("x").fontBoundingBoxAscent;
    const [size, weight] = [parseFloat(fontSize), +fontWeight];
    return [{ kind: "text", text: node.data, x, y, size, weight, face: { style, family }, color }];
  }
  if (node instanceof SVGPathElement) {
    // Roots and tall brackets: long shapes, of which their span shows a part.
    const marks: Mark[] = [{ kind: "shape", path: node.getAttribute("d")!, color }];
    const clip = boxPath(node.closest("span")!.getBoundingClientRect());
    return [{ kind: "group", clip, marks: [{ kind: "group", matrix: matrixOf(node.getScreenCTM()!), marks }] }];
  }
  const marks = [...node.childNodes].flatMap(marksOf);
  const height = parseFloat(getComputedStyle(node as Element).borderBottomWidth);
  if (!height) return marks;
  const { left, bottom, width } = (node as Element).getBoundingClientRect();
  return [...marks, { kind: "shape", path: boxPath({ left, top: bottom - height, width, height }), color }];
}

const inked = (marks: Mark[], ink: Ink): Mark[] =>
  marks.map((mark) => mark.kind === "group" ? { ...mark, marks: inked(mark.marks, ink) } : { ...mark, ...ink });

function laidOut(tex: string): Typeset {
  const host = document.body.appendChild(document.createElement("div"));
  host.style.cssText = `position: fixed; top: 0; left: 0; width: max-content; font-size: ${SIZE}px`;
  katex.render(tex, host, { ...KATEX, throwOnError: false, output: "html" });
  const sitter = host.appendChild(document.createElement("span"));
  sitter.style.display = "inline-block";
  const { left, top, bottom, width } = host.getBoundingClientRect();
  const line = sitter.getBoundingClientRect().bottom;
  const marks = marksOf(host);
  host.remove();
  return {
    width: width / SIZE,
    above: (line - top) / SIZE,
    below: (bottom - line) / SIZE,
    at(x, baseline, size, { color, opacity, halo }) {
      const by = size / SIZE;
      // All halos go first, or each would bite into the letter before it.
      const behind = halo ? inked(marks, { color: halo, opacity, halo }) : [];
      const matrix = [by, 0, 0, by, x - by * left, baseline - by * line] as const;
      return { kind: "group", marks: [...behind, ...inked(marks, { color, opacity })], matrix: [...matrix] };
    },
  };
}

const kept = new Map<string, Typeset>();

/** Laying it out starts the loading of its fonts. It is exact once `document.fonts` is ready. */
export function typeset(tex: string): Typeset {
  const found = kept.get(tex) ?? laidOut(tex);
  if (kept.size > MAX_KEPT) kept.clear();
  if (found.width && document.fonts.status === "loaded") kept.set(tex, found);
  return found;
}
