/** Adds and removes layers and units. Each column has its tools, which show while the pointer is near it. */

import { BetweenVerticalStart, Minus, Plus, Trash } from "lucide-preact";
import { IconButton } from "../../../controls/IconButton.tsx";
import type { Point } from "../../../geometry.ts";
import { sameJson } from "../../../json.ts";
import type { Frame } from "../../../plots/frame.ts";
import { useFigure } from "../../../state/context.ts";
import { networkOf } from "../scene.ts";
import { diagramOf } from "./drawing.ts";

export function LayerTools({ frame, near }: { frame: Frame; near: Point | null }) {
  const { isLocked, network, networkInfo, offers, panelsIn, reviseNetwork, shows } = useFigure(networkOf, diagramOf);
  const [{ depth, width, layers }, { hidden }] = [networkInfo.value, network.value];
  if (!offers("describe") || isLocked("network.hidden") || !(shows("model") || shows("option:network.hidden"))) {
    return null;
  }
  // A run with a shape of its own does not follow the scene's.
  const panel = panelsIn(frame, 0).find(({ reading }) => !reading || sameJson(reading.diagram.layers, layers));
  if (!panel) return null;
  const columns = panel.layout.columns.slice(0, -1);
  const distances = columns.map(({ x }) => Math.abs(x - (near?.[0] ?? NaN)));
  const top = Math.min(...panel.layout.columns.map(({ tiles }) => tiles[0].top));
  const change = (to: (hidden: number[]) => number[]) => () => reviseNetwork(({ hidden }) => ({ hidden: to(hidden) }));
  const [fewest, most] = width.range;
  return (
    <>
      {columns.map(({ x }, column) => {
        const [layer, units] = [column - 1, hidden[column - 1]];
        const grown = (by: number) =>
          change((all) => all.map((own, at) => at === layer ? Math.max(fewest, Math.min(most, own + by)) : own));
        return (
          <div
            key={column}
            class="layer-tools"
            data-near={distances[column] === Math.min(...distances)}
            style={{ "--x": `${x}px`, "--y": `${top}px` }}
          >
            {column > 0 && (
              <>
                <IconButton
                  icon={Minus}
                  label={`Remove a unit from layer ${column}`}
                  disabled={units <= fewest}
                  onClick={grown(-1)}
                />
                <span>{units}</span>
                <IconButton
                  icon={Plus}
                  label={`Add a unit to layer ${column}`}
                  disabled={units >= most}
                  onClick={grown(1)}
                />
                <IconButton
                  icon={Trash}
                  label={`Remove layer ${column}`}
                  onClick={change((all) => all.toSpliced(layer, 1))}
                />
              </>
            )}
            <IconButton
              icon={BetweenVerticalStart}
              label={`Add a layer after ${column ? `layer ${column}` : "the inputs"}`}
              disabled={hidden.length >= depth.range[1]}
              onClick={change((all) => all.toSpliced(column, 0, all[layer] ?? all[0] ?? +width.default))}
            />
          </div>
        );
      })}
    </>
  );
}
