/** The network's part of the scene, and the ways to change it. */

import { computed } from "@preact/signals";
import type { NetworkSpec, NetworkView, Scene } from "../../generated.ts";
import { sameJson } from "../../json.ts";
import { perFigure } from "../../state/context.ts";
import { lastKnown } from "../../state/derived.ts";
import { setByUser, viewAfresh } from "../../state/drafts.ts";
import type { Revision } from "../../state/revisions.ts";
import { tracksOf } from "../../state/tracks.ts";

export const FIRST_SCENE = { network: { dataset: "spirals" } };

type Change = (network: NetworkSpec) => object;

/** A dragged start and a zoom belong to the plane that they were made in. */
const changed = (change: Change) => (scene: Scene): Scene =>
  scene.network
    ? {
      ...scene,
      network: { ...scene.network, plane: null, ...change(scene.network) },
      view: { ...scene.view, window: null },
    }
    : scene;

/** A run's options that other data may not allow. */
const OF_THE_DATA = ["loss", "pretrain", "flip", "jitter", "cutmix", "cutout", "fractional_pooling", "shift"];
/** What holds for any data. */
const LASTING_KEYS = ["test_share", "hidden", "activation", "init", "init_scale", "batch_norm", "residual"];

export const networkOf = perFigure((figure) => {
  const { apply, complain, described, edit, inGesture, isOpen, revise, runs, scene, setView, travel, view, watch } =
    figure;
  const { paths, sceneWith } = tracksOf(figure);

  const network = lastKnown(() => scene.value.network);
  const networkInfo = lastKnown(() => described.value.network);
  const networkView = computed(() => view.value.network);
  const classifies = computed(() => networkInfo.value.classes.length > 0);

  /** The run whose model the landscape shows, unless it has since been removed. */
  const selected = computed(() => {
    const { selected } = networkView.value;
    return selected !== null && selected < runs.value.length ? selected : null;
  });

  /** The two runs that a line joins, if there are two. */
  const between = computed((): [number, number] | null => {
    const { between } = networkView.value;
    if (runs.value.length < 2) return null;
    return between.every((index) => index < runs.value.length) ? between : [0, 1];
  });

  const choose = (change: Partial<NetworkView>): void => setView({ network: { ...networkView.peek(), ...change } });

  /** Another plane has other coordinates, so the zoom goes too. */
  function choosePlane(change: Partial<NetworkView>): void {
    setView({ network: { ...networkView.peek(), ...change }, window: null });
  }

  /** A job's question, with as much of the view as the job depends on. */
  const question = (network: Partial<NetworkView> = {}) => scene.value.network && { scene: sceneWith({ network }) };

  /** For a value that changes no shape. */
  const editNetwork = (change: Partial<NetworkSpec>): void => edit(changed(() => change));
  const reviseNetwork = (change: Change): Promise<boolean> => revise(changed(change));
  const releaseStart = (): void => apply(changed(() => ({})));

  // An edit that the server refuses is taken back, so that no scene is left without results.
  watch(() => {
    const failure = isOpen.value && scene.value.network && !inGesture.value && !paths.stale.value &&
      paths.failure.value;
    if (!failure || !failure.field) return;
    const isEdited = !sameJson({ ...scene.peek(), view: null }, { ...described.peek().scene, view: null });
    if (isEdited) travel(-1), complain(failure);
  });

  /** Go to other data. What the user set comes along, but for a loss that the data may not have; the rest suits the data. */
  const changeData = (data: object, refused?: Revision["refused"]): Promise<boolean> =>
    revise((scene) =>
      !scene.network ? { network: data } : {
        network: { ...setByUser(figure, scene.network, LASTING_KEYS, "network."), ...data },
        ...setByUser(figure, scene, ["steps", "seed", "noise", "batch_size"]),
        runs: scene.runs.map((run) =>
          Object.fromEntries(Object.entries(run).filter(([key]) => !OF_THE_DATA.includes(key)))
        ),
        view: { ...viewAfresh(scene.view, true), network: { ...scene.view.network, axes: null } },
      }, { refused });
  return {
    between,
    changeData,
    choose,
    choosePlane,
    classifies,
    editNetwork,
    network,
    networkInfo,
    networkView,
    question,
    releaseStart,
    reviseNetwork,
    selected,
  };
});
