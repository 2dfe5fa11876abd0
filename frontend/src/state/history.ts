/** A figure's scene, its edits, and undo. The timeline's step is no part of it, so undo never moves that. */

import { batch, computed, signal } from "@preact/signals";
import type { Description, Run, Scene, View } from "../generated.ts";
import { sameJson } from "../json.ts";
import { isRecorded, labelled, withoutLook } from "../runLabels.ts";
import { brokenLock, isLockedBy } from "./locks.ts";
import { changedValues, type Values, valuesOf } from "./userSet.ts";

export interface Version {
  scene: Scene;
  description: Description;
  /** Each value as the user last set it. A slider's stays here while a half-typed formula lacks the slider. */
  userSet: Values;
  /** If plugins have changed since, what the engine is to describe before this is shown again. */
  draft?: object;
}

/** Gives the keys to replace. It is always handed the newest scene. */
export type Edit = (scene: Scene) => Partial<Scene>;

export type History = ReturnType<typeof createHistory>;

const MAX_VERSIONS = 200;

const isSetIn = ({ scene, userSet }: Version) => (path: string): boolean =>
  path in userSet && sameJson(userSet[path], valuesOf(scene)[path]);

/** `refuse` is told of a setting that an exercise has locked, in place of a change to it. */
export function createHistory(refuse: (setting: string) => void) {
  const current = signal<Version | null>(null);
  const past = signal<{ versions: Version[]; at: number }>({ versions: [], at: -1 });
  const inGesture = signal(false);
  const awaitingTable = signal<Scene | null>(null);
  const scene = computed(() => current.value?.scene!);
  const runs = computed(() => scene.value.runs);
  const goal = computed(() => scene.value?.goal ?? null);

  function show(version: Version, gesture: boolean): void {
    batch(() => (current.value = version, inGesture.value = gesture, awaitingTable.value = null));
  }

  function allows(next: Scene): boolean {
    const { scene, description } = current.peek()!;
    const setting = brokenLock(scene, next, description.runs);
    if (setting) refuse(setting);
    return !setting;
  }

  /** Part of a gesture, for values that need no checking. */
  function edit(change: Edit): void {
    const version = current.peek()!;
    const changed = { ...version.scene, ...change(version.scene) };
    if (!allows(changed)) return;
    show({ ...version, scene: { ...changed, runs: labelled(changed.runs, version.description.runs) } }, true);
  }

  /** The series that the newest version belongs to. */
  let latest: { series?: symbol; version?: Version } = {};

  /** Show a version as one step to undo. Those of one `series`, such as a word's letters, are one step together. */
  function record(version: Version, series?: symbol): void {
    const { versions, at } = past.peek();
    const goesOn = series !== undefined && series === latest.series && versions[at] === latest.version;
    batch(() => {
      show(version, false);
      if (sameJson(version.scene, versions[at]?.scene)) return;
      const kept = [...versions.slice(0, goesOn ? at : at + 1), version].slice(-MAX_VERSIONS);
      latest = { series, version };
      past.value = { versions: kept, at: kept.length - 1 };
    });
  }

  const committed = computed(() => past.value.versions[past.value.at]?.scene ?? null);

  /** End a gesture. What it changed now counts as set by the user. */
  function commit(): void {
    if (!inGesture.peek()) return;
    const version = current.peek()!;
    const changed = changedValues(valuesOf(committed.peek()), valuesOf(version.scene));
    record({ ...version, userSet: { ...version.userSet, ...changed } });
  }

  const neighbour = (by: number): Version | undefined => past.peek().versions[past.peek().at + by];

  /** Undo or redo. `renewed` replaces parts of the version that is reached. */
  function travel(by: number, renewed: Partial<Version> = {}): void {
    const { versions, at } = past.peek();
    if (!versions[at + by]) return;
    const version = { ...versions[at + by], ...renewed };
    batch(() => {
      past.value = { versions: versions.with(at + by, version), at: at + by };
      show({ ...version, draft: undefined }, false);
    });
  }

  /** Give every version a draft. It returns a series whose next version takes the present one's place. */
  function outdate(draftOf: (scene: Scene, isSet: (path: string) => boolean) => object): symbol {
    const { versions, at } = past.peek();
    const outdated = versions.map((one) => ({ ...one, draft: draftOf(one.draft as Scene ?? one.scene, isSetIn(one)) }));
    const series = Symbol();
    latest = { series, version: outdated[at] };
    past.value = { versions: outdated, at };
    return series;
  }

  const editView = (change: Partial<View>) => edit(({ view }) => ({ view: { ...view, ...change } }));
  const editRun = (index: number, change: Partial<Run>) =>
    edit(({ runs }) => ({ runs: runs.with(index, { ...runs[index], ...change }) }));
  const atOnce = <Given extends unknown[]>(begin: (...given: Given) => void) => (...given: Given) =>
    batch(() => (begin(...given), commit()));

  return {
    scene,
    runs,
    /** Those that are not recorded, by their index. */
    liveRuns: computed(() => new Map([...runs.value.entries()].filter(([, run]) => !isRecorded(run)))),
    goal,
    isLocked: (name: string, group?: string) => isLockedBy(goal.value, name, group),
    steps: computed(() => scene.value.steps),
    view: computed(() => scene.value.view),
    isOpen: computed(() => current.value !== null),
    /** What the controls are drawn from. Edits leave it alone, so its own `scene` is as the engine last gave it. */
    described: computed(() => current.value?.description!),
    /** The scene without what is only for show, as jobs take it. */
    sceneToCompute: computed(() => ({
      ...scene.value,
      runs: runs.value.map(withoutLook),
      goal: undefined,
      view: {},
    })),
    /** Changes when results cannot even stand in for the next: with another problem, or another list of runs. */
    subject: computed(() => {
      const { surface, network, recorded, start } = scene.value;
      const data = [network?.dataset, network?.table?.name, network?.target, recorded?.window];
      return JSON.stringify([
        surface?.name,
        surface?.formula,
        start?.length,
        data,
        runs.value.map((run) => run.optimizer),
      ]);
    }),
    /** True between an `edit` and its `commit`. */
    inGesture,
    /** The scene as the last finished gesture left it. */
    committed,
    /** A scene from a link that left its table out. It waits for the file, until another scene is shown. */
    awaitingTable,
    userSet: computed(() => current.value?.userSet ?? {}),
    /** Whether the value at a path is the user's own. */
    isSet: (path: string) => isSetIn(current.peek()!)(path),
    ...{ allows, edit, editView, editRun, commit, record, neighbour, travel, outdate },
    /** Whole gestures. */
    ...{ apply: atOnce(edit), setView: atOnce(editView), setRun: atOnce(editRun) },
    canUndo: computed(() => past.value.at > 0),
    canRedo: computed(() => past.value.at < past.value.versions.length - 1),
    clearHistory: () => void (past.value = { versions: [current.peek()!], at: 0 }),
  };
}
