import { type Signal, useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { Segmented } from "../../../controls/Segmented.tsx";
import { Select } from "../../../controls/Select.tsx";
import type { Point } from "../../../geometry.ts";
import type { Frame } from "../../../plots/frame.ts";
import type { Gestures } from "../../../plots/gestures.ts";
import { Plot } from "../../../plots/Plot.tsx";
import { useFigure } from "../../../state/context.ts";
import { RunMarker } from "../../../workbench/RunLook.tsx";
import { withMessages } from "../results.ts";
import "./diagram.css";
import { diagramOf } from "./drawing.ts";
import { LayerTools } from "./LayerTools.tsx";
import { Numbers } from "./Numbers.tsx";
import { QUANTITIES } from "./reading.ts";

const ALL = "all";

function Title() {
  const { chooseDiagram, diagramView, drawnRuns, runs } = useFigure(diagramOf);
  const [shown, [first, second]] = [withMessages(runs.value), drawnRuns.value];
  const names = Object.fromEntries(shown.map(({ run, index }) => [index, run.label]));
  return (
    <div class="chart-title">
      {first !== undefined && second === undefined && <RunMarker run={runs.value[first]} />}
      {shown.length > 1
        ? (
          <Select
            label="Run in the diagram"
            choices={{ ...names, [ALL]: "All runs" }}
            value={second === undefined ? String(first) : ALL}
            onChange={(run) => chooseDiagram({ run: run === ALL ? null : +run })}
          />
        )
        : <strong>{names[first]}</strong>}
      <Segmented
        label="Links"
        choices={QUANTITIES}
        value={diagramView.value.links}
        onChange={(links) => chooseDiagram({ links })}
      />
    </div>
  );
}

function Overlays({ frame, near }: { frame: Signal<Frame | null>; near: Signal<Point | null> }) {
  const { pointer } = useFigure(diagramOf);
  return frame.value && (
    <>
      <LayerTools frame={frame.value} near={near.value} />
      {pointer.value && <Numbers frame={frame.value} at={pointer.value} />}
    </>
  );
}

export function DiagramView() {
  const { diagram, pointer } = useFigure(diagramOf);
  /** Where the pointer last was. It leaves the plot on its way to the tools. */
  const [frame, near] = [useSignal<Frame | null>(null), useSignal<Point | null>(null)];
  const gestures = useMemo((): Gestures => {
    // A finger leaves as soon as it has tapped, and its card must stay.
    let hovers = false;
    const point = (at: Point | null) => (pointer.value = at, near.value = at ?? near.peek());
    return {
      kind: "diagram",
      tap: (_, at) => point(at),
      hover: (_, at) => void ((at || hovers) && (point(at), hovers = !!at)),
    };
  }, []);
  return (
    <section class="panel diagram" aria-label="Network diagram">
      <Title />
      <Plot drawing={diagram} {...{ frame, gestures }}>
        <Overlays {...{ frame, near }} />
      </Plot>
    </section>
  );
}
