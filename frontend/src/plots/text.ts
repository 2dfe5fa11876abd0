/** The measures of text, and how a label with TeX in it is set and broken into lines. */

import { FONT } from "../state/theme.ts";
import { hasTex, piecesOf, spansOf } from "../words.ts";
import type { Label, Mark } from "./marks.ts";
import { typeset } from "./typeset.ts";

type Lettering = Pick<Label, "size" | "weight" | "face">;

export const fontOf = ({ size, weight = 400, face }: Lettering) =>
  `${face?.style ?? ""} ${weight} ${size}px ${face?.family ?? FONT}`.trim();

const ruler = document.createElement("canvas").getContext("2d")!;
/** Unhinted, text has the same width at every scale. */
export const RENDERING = "geometricPrecision";
ruler.textRendering = RENDERING;
ruler.textBaseline = "middle";

/** KaTeX enlarges its type by a fifth, which is too much beside this typeface. */
const TEX_SIZE = 0.9;

function measured(text: string, lettering: Lettering): TextMetrics {
  ruler.font = fontOf(lettering);
  return ruler.measureText(text);
}

export function textWidth(label: Lettering & Pick<Label, "text">): number {
  if (!hasTex(label.text)) return measured(label.text, label).width;
  return spansOf(label.text).reduce(
    (sum, { text, tex }) => sum + (tex ? typeset(tex).width * TEX_SIZE * label.size : measured(text, label).width),
    0,
  );
}

/** How far the baseline lies below the middle of a line. */
export const baselineDrop = (size: number): number => -measured("x", { size: 1000 }).alphabeticBaseline * size / 1000;

/** A label that has TeX in it, as marks that have none. */
export function withTexSet(label: Label): Mark[] {
  let x = label.x - textWidth(label) * { left: 0, center: 0.5, right: 1 }[label.align ?? "left"];
  return spansOf(label.text).map(({ text, tex }) => {
    const mark: Mark = tex
      ? typeset(tex).at(x, label.y + baselineDrop(label.size), TEX_SIZE * label.size, label)
      : { ...label, text, x, align: "left" };
    x += textWidth({ ...label, text });
    return mark;
  });
}

/** Break a label into lines of at most the given width: at spaces if it can, and else anywhere outside TeX. */
export function wrapped(label: Label, width: number, leading: number): Label[] {
  const fits = (text: string) => textWidth({ ...label, text: text.trimEnd() }) <= width;
  const lines = [""];
  for (const word of piecesOf(label.text)) {
    const isWhole = fits(word) || hasTex(word);
    for (const piece of isWhole ? [word] : [...new Intl.Segmenter().segment(word)].map(({ segment }) => segment)) {
      if (!lines.at(-1) || fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
      else lines.push(piece);
    }
  }
  return lines.map((text, row) => ({ ...label, text: text.trim(), y: label.y + row * leading }));
}
