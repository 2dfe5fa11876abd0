/** Optimizers racing on a small network. */

import type { Feature } from "../../workbench/feature.ts";
import { FileDrop } from "./FileDrop.tsx";
import { NetworkPage, networkPageOf } from "./NetworkPage.tsx";
import "./networks.css";
import { PARTS } from "./parts.ts";
import { RECORDED_PARTS, recordedOf } from "./recorded/figure.ts";
import { RecordedPage } from "./recorded/RecordedPage.tsx";
import { FIRST_SCENE } from "./scene.ts";

export const networks: Feature = {
  problem: { kind: "network", title: "Networks", first: FIRST_SCENE, Page: NetworkPage },
  slots: { header: FileDrop },
  draws: (figure) => networkPageOf(figure).drawn,
  parts: PARTS,
};

/** The user's own model, as `talweg.landscape` measured it. */
export const recordedModels: Feature = {
  problem: { kind: "recorded", title: "Your model", Page: RecordedPage },
  draws: (figure) => recordedOf(figure).drawn,
  parts: RECORDED_PARTS,
};
