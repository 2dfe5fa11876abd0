/** Saving and opening scene files. */

import { MAX_SCENE_BYTES, TOO_LARGE } from "../constants.ts";
import type { Figure } from "./figure.ts";

export function download(figure: Figure, contents: Blob, extension: string): void {
  const { scene } = figure;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(contents);
  link.download = `${scene.peek().surface?.name ?? scene.peek().network?.dataset ?? "talweg"}.${extension}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function saveScene(figure: Figure): void {
  const { scene, snapshot } = figure;
  // With a line for each cell, a large table would pass the limit for a scene.
  const text = JSON.stringify(snapshot(), null, scene.peek().network?.table ? 0 : 2);
  download(figure, new Blob([text + "\n"], { type: "application/json" }), "json");
}

export async function openSceneFile(figure: Figure, file: File): Promise<void> {
  const { complain, open } = figure;
  if (file.size > MAX_SCENE_BYTES) return complain(`${file.name} cannot be opened: ${TOO_LARGE}`);
  try {
    await open(JSON.parse(await file.text()));
  } catch (error) {
    complain(`${file.name} is not a scene file, which is JSON in UTF-8. ${(error as Error).message}`);
  }
}
