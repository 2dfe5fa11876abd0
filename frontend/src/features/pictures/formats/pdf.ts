/** Draws marks as a vector PDF, with its fonts embedded. */

import { create, type Font } from "fontkit";
import PDFDocument from "pdfkit";
import { toBlob } from "pdfkit/output";
import type { Label, Mark, Shape } from "../../../plots/marks.ts";
import { baselineDrop, fontOf, textWidth } from "../../../plots/text.ts";
import { bitmapOf, plainInk, printable, shapesOf } from "../../../plots/vector.ts";
import { outline } from "../outline.ts";
import type { Renderer } from "../renderer.ts";

const POINTS_PER_PIXEL = 72 / 300;
/** The page's typeface at fixed weights: a PDF cannot hold a variable font. */
const FONT_FILES = [
  new URL("../../../../node_modules/source-sans/TTF/SourceSans3-Regular.ttf", import.meta.url),
  new URL("../../../../node_modules/source-sans/TTF/SourceSans3-Semibold.ttf", import.meta.url),
];

type Pdf = InstanceType<typeof PDFDocument>;

function paintShape(pdf: Pdf, { path, color, opacity, stroke }: Shape): void {
  const ink = plainInk(color, opacity);
  pdf.save();
  if (stroke?.dash?.length && stroke.dash.every((length) => length > 0)) pdf.dash(stroke.dash);
  if (stroke) pdf.strokeColor(...ink).lineWidth(stroke.width).lineJoin(stroke.join).path(path).stroke();
  else pdf.fillColor(...ink).path(path).fill();
  pdf.restore();
}

function paintLabel(pdf: Pdf, label: Label, [regular, bold]: Font[]): void {
  const { size, color, opacity, halo } = label;
  const text = printable(label);
  const font = (label.weight ?? 400) > 500 ? bold : regular;
  const inFont = [...text].every((letter) => font.hasGlyphForCodePoint(letter.codePointAt(0)!));
  pdf.font(font, size);
  const width = inFont ? pdf.widthOfString(text) : textWidth(label);
  const x = label.x - width * { left: 0, center: 0.5, right: 1 }[label.align ?? "left"];
  const y = label.y + baselineDrop(size);
  const line = { lineBreak: false, baseline: "alphabetic", features: [] };
  if (inFont) {
    if (halo) {
      pdf.strokeColor(...plainInk(halo, opacity)).lineWidth(size / 4).lineJoin("round");
      pdf.markContent("Artifact").text(text, x, y, { ...line, stroke: true }).endMarkedContent();
    }
    pdf.fillColor(...plainInk(color, opacity)).text(text, x, y, line);
    return;
  }
  // Other scripts are traced from the browser's own fonts. An unseen stand-in lets a reader search and copy them.
  const points = outline(text, (size) => fontOf({ ...label, size }), size, x, y);
  const edge = halo ? { color: halo, width: size / 8 } : undefined;
  shapesOf({ kind: "area", points, color, opacity, outline: edge }).forEach((shape) => paintShape(pdf, shape));
  const horizontalScaling = 100 * width / pdf.widthOfString("x");
  // PDFKit flips text about the page's middle, and Poppler places a stand-in as if it had not. There the two agree.
  const middle = pdf.page.height / 2;
  pdf.translate(0, y - middle).fillOpacity(0).markContent("Span", { actual: text });
  pdf.text("x", x, middle, { ...line, horizontalScaling }).endMarkedContent();
}

export async function toPdf(marks: Mark[], { size, scale }: Renderer): Promise<Blob> {
  const fonts = await Promise.all(
    FONT_FILES.map(async (file) => create(new Uint8Array(await (await fetch(file)).arrayBuffer())) as Font),
  );
  const pdf = new PDFDocument({
    size: size.map((pixels) => pixels * POINTS_PER_PIXEL),
    margin: 0,
    font: null,
    // The first with marked text, and the last that pdfTeX includes without a warning.
    pdfVersion: "1.5",
    info: { Creator: "Talweg" },
  });
  const written = toBlob(pdf);
  function paintOne(mark: Mark): void {
    if (mark.kind === "group") {
      pdf.save();
      if (mark.matrix) pdf.transform(...mark.matrix);
      if (mark.clip) pdf.path(mark.clip).clip();
      mark.marks.forEach(paintOne);
      pdf.restore();
    } else if (mark.kind === "text") {
      pdf.save();
      paintLabel(pdf, mark, fonts);
      pdf.restore();
    } else if (mark.kind === "picture") {
      const { box: { left, top, width, height }, png } = bitmapOf(mark, scale);
      pdf.image(png, left, top, { width, height });
    } else shapesOf(mark).forEach((shape) => paintShape(pdf, shape));
  }
  pdf.scale(scale * POINTS_PER_PIXEL);
  marks.forEach(paintOne);
  pdf.end();
  return written;
}
