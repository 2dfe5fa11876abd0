/** A figure on the page. Any number can be shown at once. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { FigureContext, useFigure } from "../state/context.ts";
import type { Figure } from "../state/figure.ts";
import { paletteStyle } from "../state/theme.ts";
import { drawnIn, features } from "./feature.ts";
import { Slot } from "./Slot.tsx";

const shownIn = new WeakMap<Element, Figure>();

/** The figure that an element is part of, unless a dialog stands between them. */
export const figureAround = (element: Element): Figure | undefined => shownIn.get(element.closest(".figure, dialog")!);

function Contents() {
  const figure = useFigure();
  const { embed, onShow, palette, pause, presenting, problemKind } = figure;
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    shownIn.set(root.current!, figure);
    drawnIn(figure);
    onShow.value = true;
    return () => void (pause(), onShow.value = false);
  }, []);
  const { Page } = features.find(({ problem }) => problem?.kind === problemKind.value)!.problem!;
  const kinds = ["figure", embed.value && "embedded", presenting.value && "presenting"];
  return (
    <div ref={root} class={kinds.filter(Boolean).join(" ")} style={paletteStyle(palette.value)}>
      <Slot name="banner" />
      <Page />
      <Slot name="footer" />
    </div>
  );
}

export const FigureView = ({ of }: { of: Figure }) => (
  <FigureContext.Provider key={of} value={of}>{of.isOpen.value && <Contents />}</FigureContext.Provider>
);
