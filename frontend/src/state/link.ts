/** A scene as a link's fragment: deflated JSON in URL-safe base64, as `talweg.link` writes it. */

import { deflateSync, inflateSync, strFromU8, strToU8 } from "fflate";
import { MAX_LINK_LENGTH, MAX_SCENE_BYTES, TOO_LARGE } from "../constants.ts";
import type { Scene } from "../generated.ts";

const MARK = "#scene=";

export function lacksTable(draft: unknown): draft is Scene {
  const network = (draft as Scene | null)?.network;
  return network?.dataset === "table" && !network.table;
}

export const withoutTable = (scene: Scene): Scene => ({
  ...scene,
  network: scene.network && { ...scene.network, table: null },
});

export function toFragment(scene: Scene, withTable = false): string {
  const shared = withTable ? scene : withoutTable(scene);
  const packed = btoa(strFromU8(deflateSync(strToU8(JSON.stringify(shared))), true));
  return MARK + packed.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Null if it would be too long for a browser. The address bar never holds a table; a link does if it is asked to. */
export function linkTo(scene: Scene, withTable: boolean): string | null {
  const link = location.href.split("#")[0] + toFragment(scene, withTable);
  return link.length > MAX_LINK_LENGTH ? null : link;
}

/** The scene in a fragment, or null if it holds none. Throws a sentence if it is damaged. */
export function fromFragment(fragment: string): unknown {
  if (!fragment.startsWith(MARK)) return null;
  let text: Uint8Array | undefined;
  try {
    const packed = decodeURIComponent(fragment.slice(MARK.length).split("&")[0]);
    const bytes = strToU8(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), true);
    text = inflateSync(bytes, { out: new Uint8Array(MAX_SCENE_BYTES + 1) });
    return JSON.parse(strFromU8(text));
  } catch {
    const cause = text && text.length > MAX_SCENE_BYTES
      ? TOO_LARGE
      : "it is cut short or damaged. Copy all of it again.";
    throw new Error(`The link cannot be opened: ${cause}`);
  }
}
