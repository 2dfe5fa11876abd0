/** Optimizers racing on a small network. */

import type { Feature } from "../../workbench/feature.ts";
import { FileDrop } from "./FileDrop.tsx";
import { NetworkPage, networkPageOf } from "./NetworkPage.tsx";
import "./networks.css";
import { PARTS } from "./parts.ts";
import { FIRST_SCENE } from "./scene.ts";

export const networks: Feature = {
  problem: { kind: "network", title: "Networks", first: FIRST_SCENE, Page: NetworkPage },
  slots: { header: FileDrop },
  draws: (figure) => networkPageOf(figure).drawn,
  parts: PARTS,
};
