/** Makes a picture or a video of a scene. It loads on first use, and so does each encoder. */

import type { Engine } from "../../engine/engine.ts";
import { createFigure } from "../../state/figure.ts";
import { filmOf } from "./film.ts";
import { withMathOutlined } from "./finish.ts";
import { toPng } from "./formats/png.ts";
import { toSvg } from "./formats/svg.ts";
import { createRenderer } from "./renderer.ts";
import type { Settings, Watch } from "./settings.ts";

/** The picture is a figure of its own, which is never on the page. */
export async function makePicture(
  draft: unknown,
  engine: Engine,
  settings: Settings,
  watch: Watch = {},
): Promise<Blob> {
  const { format, step, theme } = settings;
  const pictured = createFigure(draft, engine, { theme });
  try {
    const renderer = await createRenderer(pictured, settings, watch.signal);
    if (format === "gif") {
      return await (await import("./formats/gif.ts")).toGif(filmOf(pictured, renderer, settings, watch));
    }
    if (format === "mp4") {
      return await (await import("./formats/mp4.ts")).toMp4(filmOf(pictured, renderer, settings, watch));
    }
    const write = format === "pdf" ? (await import("./formats/pdf.ts")).toPdf : { png: toPng, svg: toSvg }[format];
    const { ground, moving } = await renderer.shoot(step);
    const marks = [...ground, ...moving];
    return await write(format === "png" ? marks : withMathOutlined(marks), renderer);
  } finally {
    pictured.close();
  }
}
