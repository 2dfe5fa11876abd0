/** The playground: optimizers on a loss of two numbers. */

import { OPENING } from "../../state/address.ts";
import type { Feature } from "../../workbench/feature.ts";
import { SurfacePage, surfacePageOf } from "./SurfacePage.tsx";

export const surfaces: Feature = {
  problem: { kind: "surface", title: "Surfaces", first: OPENING, Page: SurfacePage },
  draws: (figure) => surfacePageOf(figure).drawn,
  parts: { picker: "Name and summary", formula: "Formula", params: "Surface sliders" },
};
