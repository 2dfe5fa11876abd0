import type { Mark } from "../../../plots/marks.ts";
import { paintSvg, svgElement } from "../../../plots/paintSvg.ts";
import { fontOf } from "../../../plots/text.ts";
import { dataUrl } from "../dataUrl.ts";
import type { Renderer } from "../renderer.ts";

/** The page's own font rules for the scripts that the text uses, with their files inside. */
async function fontRules(text: string): Promise<string[]> {
  const needed = await document.fonts.load(fontOf({ size: 16 }), text);
  const rules = [...document.styleSheets].flatMap((sheet) => [...sheet.cssRules]).filter((rule) =>
    rule instanceof CSSFontFaceRule &&
    needed.some((face) => face.unicodeRange === rule.style.getPropertyValue("unicode-range"))
  );
  return Promise.all(rules.map(async ({ cssText, parentStyleSheet }) => {
    const address = cssText.match(/url\("(.+?)"\)/)![1];
    const file = await fetch(new URL(address, parentStyleSheet!.href ?? location.href));
    return cssText.replace(address, await dataUrl(await file.blob()));
  }));
}

export async function toSvg(marks: Mark[], { size: [width, height], scale }: Renderer): Promise<Blob> {
  const drawn = paintSvg(marks, scale);
  const style = svgElement("style", {}, await fontRules(drawn.textContent || "x"));
  const viewBox = `0 0 ${width / scale} ${height / scale}`;
  const text = new XMLSerializer().serializeToString(svgElement("svg", { width, height, viewBox }, [style, drawn]));
  return new Blob(['<?xml version="1.0" encoding="UTF-8"?>\n', text], { type: "image/svg+xml" });
}
