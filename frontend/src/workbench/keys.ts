/** Every key that acts on a figure, and the rule for when the focused control keeps it instead. */

import type { Figure } from "../state/figure.ts";
import { figureAround } from "./FigureView.tsx";
import { followFocus, isReleased, TEXT_FIELDS } from "./focus.ts";
import { present, presentingOf } from "./presenting.ts";

type Action = (() => unknown) | false | undefined;

const isTyping = (target: Element) => target.matches(TEXT_FIELDS);

const KEPT_BY = {
  /** A clicker works wherever the focus is. */
  nothing: () => false,
  /** With nothing typed in a box, undo is the scene's and not the text's. */
  typedText: (target: Element) => isTyping(target) && !target.matches('[data-settled="true"]'),
  text: (target: Element) => isTyping(target) || (target.matches("select") && !isReleased(target)),
  /** A button that was reached with Tab is pressed. One that was only clicked earlier is not. */
  pressing: (target: Element) =>
    target.matches("button:not(.start-handle), summary, a, select, textarea, input:not([type=range])") &&
    !isReleased(target),
  moving: (target: Element) =>
    target.matches("input[type=range], .start-handle") ||
    (target.matches(`${TEXT_FIELDS}, select`) && !isReleased(target)),
};

/** A figure in a frame, such as a slide's. */
export const isGuest = (figure: Figure): boolean =>
  parent !== window && figure.fillsPage && figure.embed.peek() !== null && !figure.presenting.peek();

/** Have the deck turn its slide. The message is reveal.js's. */
function passToHost({ keyCode }: KeyboardEvent): void {
  parent.postMessage(JSON.stringify({ method: "triggerKey", args: [keyCode] }), "*");
  parent.focus();
}

/** A lesson turns its page, a deck its slide, and a presentation does the given thing. */
const paging =
  (way: "forward" | "backward", presented: (figure: Figure, event: KeyboardEvent) => void) =>
  (figure: Figure, event: KeyboardEvent): Action => {
    if (figure.pager) return () => event.repeat || figure.pager![way]();
    return isGuest(figure) ? () => passToHost(event) : figure.presenting.peek() && (() => presented(figure, event));
  };

const always = (act: (figure: Figure) => void) => (figure: Figure): Action => () => act(figure);
const whilePresenting =
  (act: (figure: Figure, event: KeyboardEvent) => void) => (figure: Figure, event: KeyboardEvent): Action =>
    figure.presenting.peek() && (() => act(figure, event));
const stride = (by: number) => (figure: Figure, { shiftKey }: KeyboardEvent) => figure.stepBy(shiftKey ? 10 * by : by);
const enlarge = (by: number) =>
  whilePresenting(({ enlargement }) => enlargement.value = Math.min(1.6, Math.max(0.7, enlargement.value + by)));

function toggleRun({ runs, setRun }: Figure, { key }: KeyboardEvent): void {
  if (runs.peek()[+key - 1]) setRun(+key - 1, { hidden: !runs.peek()[+key - 1].hidden });
}

const toggle3d = ({ has3d, view, setView }: Figure) =>
  has3d && setView({ mode: view.peek().mode === "2d" ? "3d" : "2d" });

const KEYS: [keys: string, keptBy: keyof typeof KEPT_BY, action: (figure: Figure, event: KeyboardEvent) => Action][] = [
  ["Ctrl+z", "typedText", always((figure) => figure.undo())],
  ["Ctrl+Shift+z Ctrl+y", "typedText", always((figure) => figure.redo())],
  ["Space", "pressing", always((figure) => figure.togglePlay())],
  [",", "text", always((figure) => figure.stepBy(-1))],
  [".", "text", always((figure) => figure.stepBy(1))],
  ["PageDown", "nothing", paging("forward", (figure) => figure.togglePlay())],
  ["PageUp", "nothing", paging("backward", (figure) => figure.jumpTo(0))],
  ["ArrowRight", "moving", paging("forward", stride(1))],
  ["ArrowLeft", "moving", paging("backward", stride(-1))],
  ["Home", "moving", whilePresenting((figure) => figure.jumpTo(0))],
  ["End", "moving", whilePresenting((figure) => figure.jumpTo(Infinity))],
  ["Escape", "typedText", whilePresenting((figure) => present(figure, false))],
  ["1 2 3 4 5 6 7 8 9", "text", whilePresenting(toggleRun)],
  ["+ =", "text", enlarge(0.1)],
  ["-", "text", enlarge(-0.1)],
  ["s", "text", whilePresenting((figure) => presentingOf(figure).toggleControls())],
  ["v", "text", whilePresenting(toggle3d)],
];

function nameOf({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  if (ctrlKey || metaKey) return `Ctrl+${shiftKey ? "Shift+" : ""}${key.toLowerCase()}`;
  return key === " " ? "Space" : key;
}

/** Keys go to the figure that holds the focus, or else to the one in front. */
export function listenForKeys(front: () => Figure): void {
  let tookSpace = false;
  followFocus();
  addEventListener("keydown", (event) => {
    const target = event.target as Element;
    const receiver = figureAround(target) ?? (target.closest("dialog") ? null : front());
    const [, keptBy, actionOf] = KEYS.find(([keys]) => keys.split(" ").includes(nameOf(event))) ?? [];
    const isFree = keptBy && !event.altKey && !event.defaultPrevented && !KEPT_BY[keptBy](target);
    const action = isFree && receiver?.onShow.peek() && actionOf!(receiver, event);
    tookSpace = !!action && event.key === " ";
    if (!action) return;
    // A host that is no deck is still scrolled, unless the key would change a value here.
    if (!(isGuest(receiver!) && keptBy === "nothing") || target.matches("input[type=range], select")) {
      event.preventDefault();
    }
    action();
  });
  // Firefox presses a button when the key comes up.
  addEventListener("keyup", (event) => tookSpace && event.preventDefault());
}
