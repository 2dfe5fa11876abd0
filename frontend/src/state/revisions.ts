/** Changes that the engine must check or fill in, such as a new run or a file. One that is refused changes nothing. */

import { batch } from "@preact/signals";
import type { Description, Failure, Scene } from "../generated.ts";
import { sameJson } from "../json.ts";
import type { History } from "./history.ts";
import type { Requests } from "./requests.ts";
import type { Timeline } from "./timeline.ts";
import { changedValues, type Values, valuesOf, valuesOffDefault } from "./userSet.ts";
import { byKey } from "./wording.ts";

export interface Revision {
  refused?(failure: Failure, draft: unknown): void;
  stop?: AbortSignal;
  /** Revisions of one series are undone together. */
  series?: symbol;
}

export function createRevisions(
  history: History,
  { ask }: Requests,
  { restAt }: Pick<Timeline, "restAt">,
  complain: (problem: Failure | string, draft?: unknown) => void,
) {
  let queue: Promise<unknown> = Promise.resolve();
  let earlier = new AbortController();

  function inTurn(
    draftOf: () => unknown,
    accept: (description: Description, draft: unknown) => boolean | void,
    { refused = complain, stop }: Revision,
  ): Promise<boolean> {
    const stopped = AbortSignal.any([earlier.signal, ...stop ? [stop] : []]);
    const work = queue.then(async () => {
      while (!stopped.aborted) {
        const draft = draftOf();
        const answer = await ask<Description>("describe", { scene: draft }, stopped);
        if (!answer || stopped.aborted) break;
        // An answer about a scene that was edited meanwhile would undo that edit.
        if (!sameJson(draft, draftOf())) continue;
        if (answer.type !== "failure") return batch(() => accept(answer, draft)) !== false;
        refused(answer, draft);
        break;
      }
      return false;
    });
    queue = work.catch(() => {});
    return work;
  }

  function record(description: Description, userSet: Values, series?: symbol): void {
    const { scene } = description;
    history.record({ scene: { ...scene, view: { ...scene.view, step: null } }, description, userSet }, series);
  }

  /** Replace the scene with a draft, which may leave defaults out. It overtakes all changes that still wait. */
  function open(draft: unknown, how: Revision & { userSet?: Values } = {}): Promise<boolean> {
    earlier.abort();
    earlier = new AbortController();
    return inTurn(() => draft, (description) => {
      record(description, how.userSet ?? valuesOffDefault(description));
      restAt(description.scene.view.step);
    }, { ...how, refused: how.refused ?? ((failure) => complain(byKey(failure))) });
  }

  /** Change the newest scene. What the draft leaves out is chosen again, and what it changes is the user's own. */
  function revise(draftOf: (scene: Scene) => unknown, how: Revision = {}): Promise<boolean> {
    return inTurn(() => draftOf(history.scene.peek()), (description, draft) => {
      if (!history.allows(description.scene)) return false;
      const changed = changedValues(valuesOf(history.scene.peek()), valuesOf(draft));
      record(description, { ...history.userSet.peek(), ...changed }, how.series);
      if (description.scene.view.step !== null) restAt(description.scene.view.step);
    }, how);
  }

  /** A version from before the plugins changed is described again first. If that fails, it shows as it was. */
  function travel(by: number): void {
    if (!history.neighbour(by)?.draft) return history.travel(by);
    inTurn(
      () => history.neighbour(by)?.draft ?? history.neighbour(by)?.scene,
      (description) => history.travel(by, { scene: description.scene, description, draft: undefined }),
      { refused: () => history.travel(by) },
    );
  }

  return { open, revise, undo: () => travel(-1), redo: () => travel(1) };
}
