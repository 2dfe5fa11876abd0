/** The last pass over a picture's marks, before a painter takes them. */

import type { Mark } from "../../plots/marks.ts";
import { fontOf, withTexSet } from "../../plots/text.ts";
import { hasTex } from "../../words.ts";
import { outline } from "./outline.ts";

const each = (marks: Mark[], change: (mark: Mark) => Mark[]): Mark[] =>
  marks.flatMap((mark) => mark.kind === "group" ? [{ ...mark, marks: each(mark.marks, change) }] : change(mark));

/** With no type below a size. */
export const legible = (marks: Mark[], least: number): Mark[] =>
  each(marks, (mark) => [mark.kind === "text" && !mark.face && mark.size < least ? { ...mark, size: least } : mark]);

/** With the letters of all mathematics as outlines, which need no font in the reader. */
export const withMathOutlined = (marks: Mark[]): Mark[] =>
  each(marks, (mark) => {
    if (mark.kind !== "text") return [mark];
    if (!mark.face) return hasTex(mark.text) ? withMathOutlined(withTexSet(mark)) : [mark];
    const { text, size, x, y, color, opacity, halo } = mark;
    const points = outline(text, (size) => fontOf({ ...mark, size }), size, x, y);
    return [{ kind: "area", points, color, opacity, outline: halo ? { color: halo, width: size / 8 } : undefined }];
  });
