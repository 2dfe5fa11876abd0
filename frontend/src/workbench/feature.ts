/** How a feature joins the page. Each lives in a folder of `features/`, and is listed in `app/features.ts`. */

import type { ComponentType } from "preact";
import type { Names, Option } from "../generated.ts";
import type { Plotted } from "../plots/Chart.tsx";
import type { Sheet } from "../plots/frame.ts";
import type { KeyEntry } from "../plots/legend.ts";
import type { Layer } from "../plots/Landscape.tsx";
import type { Drawing } from "../plots/Plot.tsx";
import { perFigure } from "../state/context.ts";
import type { Figure } from "../state/figure.ts";
import type { Kind } from "../state/remembered.ts";

/** The places where a feature can put a component, and the props that it gets there. */
export interface Slots {
  /** Beside the header's own buttons. */
  header: object;
  /** Across the top of the figure. */
  banner: object;
  /** Above the plot, before the 2D/3D switch. */
  toolbar: object;
  /** Over the plot. */
  plot: object;
  /** Next to the plot, which makes room for it. */
  dock: object;
  /** Beside "Add optimizer". */
  runActions: object;
  /** Beneath the runs. */
  sidebar: object;
  /** In an unfolded run card. */
  run: { index: number };
  /** On the track of a run's slider. `place` gives a value's share of the track. */
  track: { index: number; option: Option; place: (value: number) => number };
  /** In the Share dialog, about the figure in its preview. */
  share: { preview: Figure; withTable: boolean };
  /** Beneath the figure. */
  footer: object;
}

/** What a feature draws in one figure. The functions may read signals. */
export interface Drawn {
  /** Its plots that are on show, and its small print. Pictures are made of these. */
  plots?(): (Drawing | false)[];
  notes?(): (string | false | undefined)[];
  /** Marks beneath and above the paths on the main plot, and beneath the curves on its chart. */
  under?: Layer;
  over?: Layer;
  chart?: Plotted["under"];
  /** What its marks on the chart mean. */
  chartKey?(): KeyEntry[];
  /** A legend above the main plot, and the rem that it needs. */
  legend?: Layer;
  headroom?(sheet: Sheet): number;
  /** The rem that its marks need beneath a curve's plot. */
  footroom?(): number;
  /** Whether it shows directions on a surface, which need equal scales. */
  showsAngles?(): boolean;
  /** Whether the paths should step back or leave, to let its own marks be seen. */
  paths?(): "faint" | "hidden" | false;
  /** A view that takes the place of a surface's plot. It shows its children over itself. */
  insteadOfPlot?(): ComponentType | false;
}

/** `talweg/scene/embed.py` lists the names. */
export type PartTitles = Partial<Record<Names["part"], string>>;

export interface Feature {
  /** A kind of problem: its tab, the scene that it opens with if the page can make one, and its figure's layout. */
  problem?: { kind: Kind; title: string; first?: unknown; Page: ComponentType };
  /** A page of the app that is not a scene, with its tab and its addresses. `front` is the figure that it shows. */
  page?: {
    title: string;
    home: string;
    owns(fragment: string): boolean;
    Page: ComponentType;
    front(app: Figure): Figure | null;
  };
  slots?: { [Name in keyof Slots]?: ComponentType<Slots[Name]> };
  /** Called once for each figure that is shown or pictured. */
  draws?(figure: Figure): Drawn;
  /** Its views and controls that an embed can show, with their titles. See the figure's `shows`. */
  parts?: PartTitles;
  /** For a feature that is no problem: whether the scene on show has those parts. */
  suits?(figure: Figure): boolean;
  /** Those of them that an exported page lacks. */
  serverParts?: string[];
}

/** Filled by the app. Features import the workbench, so the workbench cannot import them. */
export const features: Feature[] = [];

export const drawnIn = perFigure((figure) => features.flatMap((feature) => feature.draws?.(figure) ?? []));

export const pathsAre = (figure: Figure, look: "faint" | "hidden"): boolean =>
  drawnIn(figure).some((drawn) => drawn.paths?.() === look);

/** What all features add to the main plot. */
export function addedIn(figure: Figure) {
  const layer = (name: "under" | "over" | "legend"): Layer => (frame, step) =>
    drawnIn(figure).flatMap((drawn) => drawn[name]?.(frame, step) ?? []);
  const headroom = (sheet: Sheet) => Math.max(...drawnIn(figure).map((drawn) => drawn.headroom?.(sheet) ?? 0));
  return { under: layer("under"), over: layer("over"), legend: layer("legend"), headroom };
}
