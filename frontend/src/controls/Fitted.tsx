import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { whenResized } from "./folds.ts";

/** The share of its size that mathematics gives up before it wraps. */
const BEFORE_WRAPPING = 0.85;
const SMALLEST = 0.1;

function fit(room: HTMLElement): void {
  const content = room.firstElementChild as HTMLElement;
  const resize = (share: number) => content.style.fontSize = `${share}em`;
  resize(1);
  content.classList.add("one-line");
  const oneLine = content.offsetWidth + 1;
  room.style.setProperty("--one-line", `${Math.ceil(oneLine * BEFORE_WRAPPING) + 1}px`);
  let share = Math.min(1, Math.max(BEFORE_WRAPPING, room.clientWidth / oneLine));
  // Type does not shrink quite in proportion, and a pixel too many would wrap it.
  for (resize(share); content.offsetWidth >= room.clientWidth && share > BEFORE_WRAPPING;) {
    resize(share = Math.max(BEFORE_WRAPPING, share - 0.02));
  }
  content.classList.remove("one-line");
  const overflows = () => content.scrollWidth > room.clientWidth + 1 || content.offsetHeight > room.clientHeight + 1;
  while (room.clientWidth && overflows() && share > SMALLEST) resize(share *= 0.95);
}

/** For an element of the class `fitted`, with one child. */
export const keepFitted = (room: HTMLElement): () => void => whenResized([room], () => fit(room));

/** Mathematics, never cut: it shrinks a little, then wraps, then shrinks as far as its room demands. */
export function Fitted({ children, class: extra = "" }: { children: ComponentChildren; class?: string }) {
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => keepFitted(root.current!));
  return (
    <div ref={root} class={`fitted ${extra}`}>
      <div>{children}</div>
    </div>
  );
}
