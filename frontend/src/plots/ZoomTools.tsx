import { Minus, Plus, Scan } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { IconButton } from "../controls/IconButton.tsx";
import { useFigure } from "../state/context.ts";

interface Props {
  /** Part of a gesture: it edits, and the button commits. A factor above 1 zooms out. */
  zoom: (factor: number) => void;
  /** Null while the view is as it began. */
  reset: (() => void) | null;
  /** Tells these buttons from another figure's. */
  of?: string;
  /** Further tools. */
  children?: ComponentChildren;
}

export function ZoomTools({ zoom, reset, of = "", children }: Props) {
  const { commit, shows } = useFigure();
  const by = (factor: number) => () => (zoom(factor), commit());
  return (
    <div class="plot-tools">
      {reset && <IconButton icon={Scan} label={`Reset the view${of}`} onClick={reset} />}
      {children}
      {shows("view") && <IconButton icon={Plus} label={`Zoom in${of}`} onClick={by(0.5)} />}
      {shows("view") && <IconButton icon={Minus} label={`Zoom out${of}`} onClick={by(2)} />}
    </div>
  );
}
