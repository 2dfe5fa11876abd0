/** Draws marks as SVG, with plain attributes only, which drawing programs and office suites read too. */

import { FONT } from "../state/theme.ts";
import type { Label, Mark, Shape } from "./marks.ts";
import { baselineDrop } from "./text.ts";
import { bitmapOf, plainInk, printable, rounded, shapesOf } from "./vector.ts";

type Attributes = Record<string, string | number | undefined>;

/** Strings among the children become text, never markup. */
export function svgElement(tag: string, attributes: Attributes, children: (Node | string)[] = []): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  children.forEach((child) => element.append(child));
  return element;
}

function inked({ color, opacity, stroke }: Pick<Shape, "color" | "opacity" | "stroke">): Attributes {
  const [hex, alpha] = plainInk(color, opacity);
  if (!stroke) return { fill: hex, "fill-opacity": alpha < 1 ? alpha : undefined };
  return {
    fill: "none",
    stroke: hex,
    "stroke-opacity": alpha < 1 ? alpha : undefined,
    "stroke-width": rounded(stroke.width),
    "stroke-linejoin": stroke.join,
    "stroke-dasharray": stroke.dash?.map(rounded).join(" "),
  };
}

function lettered(label: Label): SVGElement[] {
  const write = (ink: Attributes) =>
    svgElement("text", {
      x: rounded(label.x),
      y: rounded(label.y + baselineDrop(label.size)),
      "font-size": rounded(label.size),
      "font-weight": label.weight && Math.round(label.weight / 100) * 100,
      // The exact weight, for the readers that know variable fonts.
      style: label.weight && `font-weight: ${label.weight}`,
      "text-anchor": { left: undefined, center: "middle", right: "end" }[label.align ?? "left"],
      "xml:space": "preserve",
      ...ink,
    }, [printable(label)]);
  const halo = label.halo && inked({ ...label, color: label.halo, stroke: { width: label.size / 4, join: "round" } });
  return [...halo ? [write({ ...halo, "aria-hidden": "true" })] : [], write(inked(label))];
}

/** `scale` is the resolution of the marks that are bitmaps. */
export function paintSvg(marks: Mark[], scale: number): SVGElement {
  // Two files pasted into one page must not share the names of their clips.
  const prefix = `clip-${Math.random().toString(36).slice(2, 8)}-`;
  let clips = 0;
  function elementsOf(mark: Mark): SVGElement[] {
    switch (mark.kind) {
      case "group": {
        const id = mark.clip && prefix + clips++;
        const attributes = { transform: mark.matrix && `matrix(${mark.matrix})`, "clip-path": id && `url(#${id})` };
        const clip = id ? [svgElement("clipPath", { id }, [svgElement("path", { d: mark.clip })])] : [];
        return [...clip, svgElement("g", attributes, mark.marks.flatMap(elementsOf))];
      }
      case "text":
        return lettered(mark);
      case "picture": {
        const { box: { left: x, top: y, width, height }, png } = bitmapOf(mark, scale);
        const image = svgElement("image", { x, y, width, height, preserveAspectRatio: "none" });
        image.setAttributeNS("http://www.w3.org/1999/xlink", "xlink:href", png);
        return [image];
      }
      default:
        return shapesOf(mark).map((shape) => svgElement("path", { d: shape.path, ...inked(shape) }));
    }
  }
  return svgElement("g", { "font-family": FONT, "text-rendering": "geometricPrecision" }, marks.flatMap(elementsOf));
}
