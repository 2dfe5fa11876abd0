/** Keeps the app's scene in the address bar, and opens the one that the address holds. */

import { signal, untracked } from "@preact/signals";
import type { Scene } from "../generated.ts";
import { perFigure } from "./context.ts";
import { fromFragment, lacksTable, toFragment } from "./link.ts";
import { rationed } from "./rationed.ts";
import { type Kind, remember, remembered } from "./remembered.ts";

export const OPENING = { surface: "rosenbrock" };

/** Back goes from one of these to another, and skips the edits between. */
const problemOf = ({ surface, network, recorded }: Scene) =>
  JSON.stringify([surface?.name, network?.dataset, recorded?.title]);

function write(isNew: boolean, state: unknown, fragment: string): void {
  try {
    history[isNew ? "pushState" : "replaceState"](state, "", fragment);
  } catch {
    // A sandboxed frame has no history.
  }
}

export const addressOf = perFigure((figure) => {
  const { awaitingTable, committed, complain, embed, isOpen, notice, open, problemKind, saved, scene, userSet, watch } =
    figure;

  /** The fragment of a page that is shown in place of the scene, such as a lesson. */
  const otherPage = signal<string | null>(null);
  /** What the newest entry of the browser's history is about. Null is a page other than the scene. */
  let written: string | null = null;
  let visits = 0;

  /** The user's own scene rides along in the browser's history, to outlive a reload. */
  function goTo(fragment: string, isNew = true): void {
    write(isNew, otherPage.peek() ? history.state : { own: saved.peek(), userSet: userSet.peek() }, fragment);
    [written, otherPage.value] = [null, fragment];
  }

  const writeScene = rationed(() => {
    const shown = awaitingTable.peek() ?? saved.peek();
    if (!shown || visits || otherPage.peek()) return;
    // A figure in someone's page leaves their Back button alone.
    write(written !== problemOf(shown) && !embed.peek(), { userSet: userSet.peek() }, toFragment(shown));
    written = problemOf(shown);
  });

  async function visit(fragment: string): Promise<void> {
    const { own, userSet } = history.state ?? {};
    if (otherPage.peek()) return void (isOpen.peek() || own && await open(own, { userSet, refused() {} }));
    // After a reload, the table that the address leaves out is still with the tab.
    const last = remembered("network")?.scene;
    const draft = last && toFragment(last) === fragment ? last : fromFragment(fragment);
    if (lacksTable(draft)) {
      if (!isOpen.peek()) await open(OPENING);
      awaitingTable.value = draft;
    } else if (draft !== null) await open(draft, { userSet });
  }

  function followAddress(isOtherPage: (fragment: string) => boolean): void {
    async function openAddress(): Promise<void> {
      visits++;
      otherPage.value = isOtherPage(location.hash) ? location.hash : null;
      await visit(location.hash).catch((error) => complain(error.message));
      // A bad link still leaves a working page, with the reason on it.
      const reason = notice.peek();
      if (!isOpen.peek() && visits === 1 && await open(OPENING)) notice.value = reason;
      if (--visits) return;
      written = otherPage.peek() || !isOpen.peek() ? null : problemOf(awaitingTable.peek() ?? scene.peek());
      writeScene();
    }
    // A scene that is opened from another page comes to the front.
    committed.subscribe(() => visits || (otherPage.value = null));
    watch(() => {
      if (otherPage.value || !saved.value) return;
      if (!awaitingTable.value && !embed.peek()) {
        remember(problemKind.peek(), { scene: saved.value, userSet: userSet.peek() });
      }
      untracked(writeScene);
    });
    addEventListener("popstate", openAddress);
    openAddress();
  }

  /** Go back to the latest scene of some kind, or open a first one. */
  function showKind(kind: Kind, first: unknown): void {
    const last = remembered(kind);
    if (kind === problemKind.peek()) otherPage.value = null;
    else open(last?.scene ?? first, { userSet: last?.userSet, refused: () => first && open(first) });
  }
  return { followAddress, goTo, otherPage, showKind };
});
