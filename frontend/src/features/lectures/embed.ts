/** The embed layout: a scene with `view.embed` is a figure in someone's page, not the full app. */

import { computed, effect, signal } from "@preact/signals";
import { perFigure } from "../../state/context.ts";
import type { Figure } from "../../state/figure.ts";
import { type Feature, features } from "../../workbench/feature.ts";
import { WORKBENCH_PARTS } from "../../workbench/Workbench.tsx";

/** The title of each part that the scene on show has. */
export function partsOnOffer(figure: Figure): Record<string, string> {
  const titles = (some: Feature[]) => Object.assign({}, ...some.map((feature) => feature.parts));
  return {
    ...titles(features.filter(({ problem }) => problem?.kind === figure.problemKind.value)),
    ...WORKBENCH_PARTS,
    ...titles(features.filter(({ suits }) => suits?.(figure))),
    present: "Full screen button",
  };
}

/** Only the page knows its parts, so it is here that a misspelt one is found. */
function checkParts(figure: Figure): void {
  const { complain, embed } = figure;
  const offered = Object.keys(partsOnOffer(figure));
  const known = [...offered, ...features.flatMap((feature) => Object.keys(feature.parts ?? {}))];
  const stray = embed.value?.parts?.find((part) => !known.includes(part) && !part.startsWith("option:"));
  if (stray !== undefined) {
    complain(`view.embed.parts: unknown part “${stray}”. Choose from: ${offered.join(", ")}, option:NAME.`);
  }
}

export const embedOf = perFigure(() => {
  /** A deck keeps the neighbouring slides laid out, so it has to say which one is up. */
  const slideIsUp = signal(true);
  return { slideIsUp };
});

/** For as long as a figure is on the page: it plays by itself if it is asked to, and only while it is seen. */
export function followEmbed(figure: Figure): () => void {
  const { embed, pause, play, playing, seek, settled } = figure;
  const { slideIsUp } = embedOf(figure);
  const inSight = signal(false);
  const sightings = new IntersectionObserver((seen) => inSight.value = seen.at(-1)!.isIntersecting);
  sightings.observe(document.body);
  const isSeen = computed(() => inSight.value && slideIsUp.value);
  const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const due = computed(() => isSeen.value && !still && embed.value?.autoplay === true);
  const stops = [
    effect(() => checkParts(figure)),
    isSeen.subscribe((seen) => !seen && embed.peek() && playing.peek() && pause()),
    effect(() => {
      let isWanted = due.value;
      if (isWanted) settled().then(() => isWanted && (seek(0), play()));
      return () => void (isWanted = false);
    }),
    () => sightings.disconnect(),
  ];
  return () => stops.forEach((stop) => stop());
}
