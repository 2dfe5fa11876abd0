import type { Mark } from "../../../plots/marks.ts";
import { blankCanvas, paint } from "../../../plots/paint.ts";
import type { Renderer } from "../renderer.ts";

export function toPng(marks: Mark[], { size, scale }: Renderer): Promise<Blob> {
  const context = blankCanvas(...size);
  context.scale(scale, scale);
  paint(context, marks);
  return new Promise((resolve, reject) =>
    context.canvas.toBlob((png) => png ? resolve(png) : reject(new Error("This browser cannot draw one this large.")))
  );
}
