/** What Python's `save_picture` calls, in a page of its own. */

import type { Engine } from "../../engine/engine.ts";
import { dataUrl } from "./dataUrl.ts";
import type { Settings, Watch } from "./settings.ts";

export function offerPictures(engine: Engine): void {
  /** The file as a data URL, or why there is none. The scene comes as a value, since it may be too large for a link. */
  async function talwegPicture(draft: unknown, settings: Settings, progress: Watch["progress"]) {
    try {
      const { makePicture } = await import("./make.ts");
      return { file: await dataUrl(await makePicture(draft, engine, settings, { progress })) };
    } catch (error) {
      return { problem: (error as Error).message };
    }
  }
  Object.assign(globalThis, { talwegPicture });
}
