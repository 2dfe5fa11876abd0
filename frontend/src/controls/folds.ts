/** Layout that depends on how much there is to show, which a container query cannot know. */

import { useLayoutEffect, useRef } from "preact/hooks";

/** Calls `refit` now, and on the frame after any of the elements has changed its size. */
export function whenResized(elements: Element[], refit: () => void): () => void {
  let frame = 0;
  const soon = () => (cancelAnimationFrame(frame), frame = requestAnimationFrame(refit));
  const resizes = new ResizeObserver(soon);
  for (const element of elements) resizes.observe(element);
  document.fonts.addEventListener("loadingdone", soon);
  refit();
  return () => {
    resizes.disconnect();
    cancelAnimationFrame(frame);
    document.fonts.removeEventListener("loadingdone", soon);
  };
}

/**
 * Gives an element, as `data-folds`, the first of `folds` with which it fits, if it needs any.
 * `contents` selects what may grow inside it. While `fits` gives null, it is left as it is.
 */
export function useFolds(folds: string[], contents: string, fits: (element: HTMLElement) => boolean | null) {
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = root.current!;
    if (!folds.length) return void delete element.dataset.folds;
    const fold = () =>
      fits(element) === null || ["", ...folds].some((one) => (element.dataset.folds = one, fits(element)));
    return whenResized([element, ...element.querySelectorAll(contents)], fold);
  });
  return root;
}
