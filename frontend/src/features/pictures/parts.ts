/** A figure's plots on show, and the names by which each is exported alone. */

import type { Drawing } from "../../plots/Plot.tsx";
import type { Figure } from "../../state/figure.ts";
import { drawnIn } from "../../workbench/feature.ts";

const ROLES = ["main", "strip", "twin", undefined, "chart"];

export const plotsOf = (figure: Figure): Drawing[] =>
  drawnIn(figure).flatMap((one) => one.plots?.() ?? []).filter((plot) => plot !== false)
    .sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role));

export const partOf = ({ part, role, label }: Drawing): string =>
  part ?? (role === "main" ? "plot" : role === "chart" ? "chart" : label().split(/\W/)[0].toLowerCase());
