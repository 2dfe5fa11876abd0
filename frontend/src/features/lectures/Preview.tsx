import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { Figure } from "../../state/figure.ts";
import { pageRem, remAt } from "../../state/theme.ts";
import { FigureView } from "../../workbench/FigureView.tsx";

export const FIGURE_SIZE = { width: 960, height: 540 };

/** A figure at a slide's size, shrunk to fit. */
export function Preview({ of }: { of: Figure }) {
  const root = useRef<HTMLDivElement>(null);
  const room = useSignal(FIGURE_SIZE.width / 2);
  useEffect(() => {
    const resizes = new ResizeObserver(([{ contentRect }]) => room.value = contentRect.width);
    resizes.observe(root.current!);
    return () => resizes.disconnect();
  }, []);
  // Its type is the page's, so the layout is given as many rems as it will have in a frame of its own.
  const unit = pageRem.value / remAt(FIGURE_SIZE.width, of.embed.value?.magnification ?? 1);
  const [width, height] = [FIGURE_SIZE.width * unit, FIGURE_SIZE.height * unit];
  return (
    <div ref={root} class="preview" role="group" aria-label="Preview of the figure">
      <div style={{ width: `${width}px`, height: `${height}px`, scale: String(room.value / width) }}>
        <FigureView of={of} />
      </div>
    </div>
  );
}
