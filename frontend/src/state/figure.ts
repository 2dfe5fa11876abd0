/** A figure: one scene with its history, timeline and results. All state about a scene is reached from here. */

import { computed, effect, signal, untracked } from "@preact/signals";
import type { Engine } from "../engine/engine.ts";
import type { Failure, Scene } from "../generated.ts";
import { createHistory } from "./history.ts";
import { afterReload } from "./reloading.ts";
import type { Kind } from "./remembered.ts";
import { createRequests } from "./requests.ts";
import { createRevisions } from "./revisions.ts";
import { isDark, PALETTES } from "./theme.ts";
import { createTimeline } from "./timeline.ts";
import { byKey, inWords } from "./wording.ts";

export interface FigureOptions {
  /** Overrides the reader's theme and the scene's. */
  theme?: "light" | "dark";
  /** True if it has the page to itself, as the app and an embed do. A preview or a picture does not. */
  fillsPage?: boolean;
  /** Makes its line to the engine, if that is not to be the plain one. */
  connect?: Engine["channel"];
  /** What a clicker's two buttons do, where the figure is one of a series. */
  pager?: { forward(): void; backward(): void };
}

export type Figure = ReturnType<typeof createFigure>;

const NOTICE_MS = 3000;
const EDITING_PARTS = /^(sliders|options|settings|params|model|option:.*)$/;
const LOCKED_IN_WORDS: Record<string, string> = { start: "The start", optimizer: "The choice of optimizers" };
const HIDDEN_WHILE_PRESENTING = ["header", "options", "settings"];

/** The draft may leave defaults out. With null, the figure is empty until its first `open`. */
export function createFigure(draft: unknown, engine: Engine, options: FigureOptions = {}) {
  const { theme, fillsPage = false, pager, connect = engine.channel } = options;
  const closing = new AbortController();
  /** An effect that ends with the figure. It begins a moment later, so it may be set up in the middle of a render. */
  const watch = (react: () => void) =>
    queueMicrotask(() => closing.signal.aborted || closing.signal.addEventListener("abort", effect(react)));

  const notice = signal<{ text: string; bad: boolean; about?: Scene | null } | null>(null);
  function tell(text: string): void {
    const shown = notice.value = { text, bad: false };
    setTimeout(() => notice.peek() === shown && (notice.value = null), NOTICE_MS);
  }
  /** `refused` is the scene at fault, if that is not the one on show. */
  function complain(problem: Failure | string, refused: unknown = scene.peek()): void {
    const text = typeof problem === "string"
      ? problem
      : isOpen.peek()
      ? inWords(problem, described.peek(), (refused as Scene).runs ?? [])
      : byKey(problem);
    notice.value = { text, bad: true, about: committed.peek() };
  }

  const history = createHistory((setting) => tell(`${LOCKED_IN_WORDS[setting] ?? "That"} is locked in this exercise.`));
  const { awaitingTable, committed, described, isOpen, scene, view } = history;
  const timeline = createTimeline(history, watch);
  const onShow = signal(false);
  const channel = connect(() => described.value);
  const requests = createRequests(engine, channel, { ...history, onShow, complain, watch });
  const revisions = createRevisions(history, requests, timeline, complain);
  // A complaint lasts until the next change that succeeds.
  committed.subscribe((scene) => notice.peek()?.bad && notice.peek()!.about !== scene && (notice.value = null));

  let lastReload = engine.reloaded?.peek();
  watch(() => {
    const reloaded = engine.reloaded?.value;
    if (!reloaded || reloaded === lastReload || reloaded.error || !isOpen.value) return;
    lastReload = reloaded;
    untracked(async () => {
      // Saving a file is no step to undo, unless it removes a run: undo brings that back once the file does.
      const inPlace = history.outdate((scene, isSet) => afterReload(scene, { ...reloaded, removed: [] }, isSet));
      const series = reloaded.removed.length ? undefined : inPlace;
      if (await revisions.revise((scene) => afterReload(scene, reloaded, history.isSet), { series })) {
        tell(`Reloaded ${reloaded.file}.`);
      }
      requests.edition.value++;
    });
  });

  const embed = computed(() => isOpen.value ? view.value.embed : null);
  const editable = computed(() => channel.editable());
  const presenting = signal(false);
  const dark = computed(() => isDark(theme ?? embed.value?.theme ?? "auto"));
  const atStep = (scene: Scene): Scene => ({ ...scene, view: { ...scene.view, step: timeline.pausedAt.value } });

  const canShow = (part: string): boolean => editable.value || !EDITING_PARTS.test(part);

  /** Whether a view or control is on show. A single option, `option:NAME`, shows only where it is named. */
  function shows(part: string): boolean {
    const byDefault = !part.startsWith("option:") && !(embed.value && part === "header");
    return (embed.value?.parts?.includes(part) ?? byDefault) &&
      !(presenting.value && HIDDEN_WHILE_PRESENTING.includes(part)) && canShow(part);
  }

  return {
    ...history,
    ...timeline,
    ...requests,
    ...revisions,
    ...{ engine, fillsPage, pager, watch, notice, tell, complain, embed, presenting, dark, canShow, shows },
    /** Whether the first draft was accepted. */
    ready: draft === null ? Promise.resolve(false) : revisions.open(draft),
    /** Results are computed only while this is true. */
    onShow,
    offers: channel.offers,
    /** Controls that change results show only while this holds. Those of the view always work. */
    editable,
    whyRecorded: computed(() => channel.whyRecorded?.() ?? ""),
    has3d: engine.has3d,
    problemKind: computed((): Kind =>
      awaitingTable.value || scene.value?.network ? "network" : scene.value?.recorded ? "recorded" : "surface"
    ),
    palette: computed(() => PALETTES[dark.value ? "dark" : "light"]),
    /** The presenter's own, of type and lines. */
    enlargement: signal(1),
    /** The scene with the step that it is paused at, as it is handed on. */
    snapshot: () => atStep(scene.value),
    /** The same, as the last finished gesture left it. */
    saved: computed(() => committed.value && atStep(committed.value)),
    /** What `perFigure` has made for it. */
    extensions: new Map<unknown, unknown>(),
    close: () => (closing.abort(), requests.cancelAll()),
  };
}
