/** Where the keyboard's focus is, and whether the user still means it to be there. */

/** Styles read it too. */
const setByPointer = (is: boolean) => document.documentElement.toggleAttribute("data-by-pointer", is);
const byPointer = () => document.documentElement.hasAttribute("data-by-pointer");
let released: EventTarget | null = null;

export const TEXT_FIELDS = 'input[type="text"], textarea';

/** True for a control that has the focus only because it was clicked, or for a box whose value has been entered. */
export const isReleased = (element: Element): boolean => element === released;

export function followFocus(): void {
  /** The focused element, then its ancestors. */
  let chain: EventTarget[] = [];
  addEventListener("pointerdown", ({ target }) => {
    setByPointer(true);
    released = (target as Element).closest("button, select, summary, a, input:not([type=text])");
  }, true);
  addEventListener("keydown", ({ key, target }) => {
    if (key === "Tab") setByPointer(false);
    if (key === "Enter" && (target as Element).matches('input[type="text"]')) released = target;
  }, true);
  addEventListener("input", ({ target }) => (target as Element).matches(TEXT_FIELDS) && (released = null), true);
  addEventListener("focusin", (event) => {
    chain = event.composedPath();
    released = byPointer() && !(event.target as Element).matches(TEXT_FIELDS) ? event.target : null;
  });
  addEventListener(
    "focusout",
    ({ target }) =>
      setTimeout(() =>
        chain[0] === target && (target as Node).isConnected && document.activeElement !== target && (chain = [])
      ),
  );
  // A control that removes itself hands the focus to the nearest button that is left.
  new MutationObserver(() => {
    if ((chain[0] as Node | undefined)?.isConnected !== false) return;
    const around = chain.filter((node) => node instanceof Element && node.isConnected) as Element[];
    chain = [];
    if (document.activeElement !== document.body || !document.hasFocus()) return;
    around.map((one) => one.querySelector<HTMLElement>("button:enabled")).find(Boolean)?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
