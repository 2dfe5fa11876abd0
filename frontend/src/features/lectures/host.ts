/** How a figure gets on with the page that holds it: its messages, and the presenter's clicker. */

import type { Failure } from "../../generated.ts";
import { hasKeys, merged } from "../../json.ts";
import { perFigure } from "../../state/context.ts";
import type { Figure } from "../../state/figure.ts";
import { tracksOf } from "../../state/tracks.ts";
import { byKey } from "../../state/wording.ts";
import { isReleased, TEXT_FIELDS } from "../../workbench/focus.ts";
import { isGuest } from "../../workbench/keys.ts";
import { embedOf } from "./embed.ts";

interface Command {
  talweg: string;
  scene?: { view?: object };
  step?: number;
}

const say = (talweg: string, rest: object = {}) => parent.postMessage({ talweg, ...rest }, "*");
const refuse = (message: string) => say("error", { message });
const refused = (failure: Failure) => refuse(byKey(failure));

const opening = (how: (given: NonNullable<Command["scene"]>) => Promise<boolean>) => async ({ scene }: Command) => {
  if (!hasKeys(scene)) refuse("scene: give an object with keys.");
  else if (await how(scene)) say("opened");
};
/** What a figure itself says. A page with no host hears its own words. */
const REPLIES = ["ready", "opened", "state", "error"];

const hostOf = perFigure((figure) => {
  const { embed, isOpen, jumpTo, open, pause, play, playing, position, revise, runs, settled, snapshot } = figure;
  const { tracks } = tracksOf(figure);
  const { slideIsUp } = embedOf(figure);

  function report(): void {
    say("state", {
      scene: snapshot(),
      step: Math.floor(position.peek()),
      playing: playing.peek(),
      runs: runs.peek().map(({ label }, index) => {
        const track = tracks.peek()[index];
        return { label, status: track?.ending?.status, series: track?.series };
      }),
    });
  }

  const COMMANDS = new Map<string, (command: Command) => unknown>([
    ["play", play],
    ["pause", pause],
    ["seek", ({ step }) => Number.isFinite(step) ? jumpTo(step!) : refuse("step: give a number.")],
    ["set", opening((given) => open({ ...given, view: { embed: embed.peek(), ...given.view } }, { refused }))],
    ["change", opening((given) => revise((scene) => merged(scene, given), { refused }))],
    ["get", () => settled().then(report)],
  ]);

  function obey(command: Command): unknown {
    const act = COMMANDS.get(command.talweg);
    return act ? act(command) : refuse(`talweg: use one of ${[...COMMANDS.keys()].join(", ")}.`);
  }

  function listenForCommands(): void {
    const opened = new Promise((resolve) => isOpen.subscribe((open) => open && resolve(null)));
    let queue: Promise<unknown> = opened.then(() => settled()).then(() => embed.peek() && say("ready"));
    addEventListener("message", ({ source, data }) => {
      if (source !== parent) return;
      // From reveal.js. A start begins autoplay afresh, even in a slide that was loaded ahead of time.
      if (data === "slide:start" || data === "slide:stop") slideIsUp.value = false;
      if (data === "slide:start") slideIsUp.value = true;
      if (typeof data?.talweg !== "string" || REPLIES.includes(data.talweg)) return;
      queue = queue.then(() => embed.peek() && obey(data)).catch(reportError);
    });
  }
  return { listenForCommands };
});

/** Keys go to the frame that was last used, which would leave a deck's own keys dead. */
function handFocusBack(figure: Figure): void {
  const { isOpen, presenting } = figure;
  const handBack = () => setTimeout(() => isGuest(figure) && parent.focus());
  const needsKeys = () => document.activeElement?.matches(`${TEXT_FIELDS}, select, dialog *`);
  addEventListener("pointerup", () => setTimeout(() => needsKeys() || handBack()), true);
  addEventListener("change", ({ target }) => target instanceof HTMLSelectElement && isReleased(target) && handBack());
  presenting.subscribe(() => document.hasFocus() && isOpen.peek() && handBack());
}

export function greetHost(figure: Figure): void {
  const { listenForCommands } = hostOf(figure);
  listenForCommands();
  handFocusBack(figure);
}
