/** What drafts of a changed scene are made from. */

import type { Run, Scene, View } from "../generated.ts";
import type { History } from "./history.ts";
import type { Values } from "./userSet.ts";

/** The scene without a run. Views that name a later one keep to it; those that name this one let go. */
export function withoutRun(scene: Scene, { slot, optimizer }: Run): Scene {
  const removed = scene.runs.findIndex((run) => run.slot === slot && run.optimizer === optimizer);
  if (removed < 0) return scene;
  const moved = (index: number | null) => index === null || index === removed ? null : index - +(index > removed);
  const { inspect, maps, network } = scene.view;
  const [first, second] = network.between.map(moved);
  return {
    ...scene,
    runs: scene.runs.toSpliced(removed, 1),
    view: {
      ...scene.view,
      inspect: moved(inspect),
      maps: { ...maps, run: moved(maps.run) ?? 0, axes: maps.run === removed ? [] : maps.axes },
      network: {
        ...network,
        selected: moved(network.selected),
        between: first === null || second === null ? [0, 1] : [first, second],
      },
    },
  };
}

/** The view for another problem, without what named this one's coordinates, options or runs. */
export const viewAfresh = (view: View, keepsRuns: boolean): View => ({
  ...view,
  heights: null,
  window: null,
  notes: [],
  function: { ...view.function, anchor: null, coordinates: [0, 1] },
  inspect: keepsRuns || view.inspect === null ? view.inspect : 0,
  maps: { ...view.maps, run: keepsRuns ? view.maps.run : 0, axes: [] },
});

/** For a draft: those of an object's values that the user set. */
export const setByUser = (figure: History, values: object, names: string[], prefix = ""): Values =>
  Object.fromEntries(Object.entries(values).filter(([name]) => names.includes(name) && figure.isSet(prefix + name)));
