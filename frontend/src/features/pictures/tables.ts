/** The runs as CSV or JSON, written by the server just as `talweg run` writes them. */

import type { RunsFile, RunsFileAsk, Scene } from "../../generated.ts";
import type { Figure } from "../../state/figure.ts";
import { withoutTable } from "../../state/link.ts";

export async function fetchTable(
  figure: Figure,
  scene: Scene,
  format: RunsFileAsk["format"],
  withTable: boolean,
  stop: AbortSignal,
): Promise<Blob> {
  const { ask } = figure;
  const file = await ask<RunsFile>("runs_file", { scene, ask: { format } }, stop);
  if (file?.type !== "runs_file") throw new Error(file?.remedy);
  if (format === "json") {
    const text = scene.network?.table
      ? JSON.stringify({ ...JSON.parse(file.text), scene: withTable ? scene : withoutTable(scene) })
      : file.text;
    return new Blob([text], { type: "application/json" });
  }
  // Without the byte order mark, Excel reads the file in the local code page and garbles the labels.
  return new Blob(["\ufeff", file.text.replace(/^\ufeff/, "")], { type: "text/csv" });
}
