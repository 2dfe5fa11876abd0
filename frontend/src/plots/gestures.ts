/** Turns mouse, pen and touch input on a plot into taps, drags and zooms. */

import type { ReadonlySignal } from "@preact/signals";
import type { Point } from "../geometry.ts";
import type { Frame } from "./frame.ts";

/** Every kind of plot that takes input, and when it keeps the wheel. None keeps a swipe that could scroll. */
const GESTURES = {
  // Tap places, drag pans or turns, pinch zooms. In someone's page, the bare wheel scrolls that page.
  plane: { cursor: "crosshair", bareWheel: (embedded: boolean) => !embedded },
  // Tap and drag scrub the timeline.
  chart: { cursor: "col-resize", bareWheel: () => false },
  // Hover or tap reads numbers.
  diagram: { cursor: "default", bareWheel: () => false },
};

/** Each is given the frame on show, and places in the plot's own pixels. */
export interface Gestures {
  kind: keyof typeof GESTURES;
  tap?(frame: Frame, at: Point): void;
  drag?(frame: Frame, at: Point, from: Point): void;
  /** A factor above 1 zooms out. */
  zoom?(frame: Frame, at: Point, factor: number): void;
  /** After the last drag or zoom of a gesture. */
  release?(): void;
  hover?(frame: Frame, at: Point | null): void;
}

const TAP_SLACK = 4;
const WHEEL_PAUSE_MS = 200;

/** The pointer in an element's own pixels, however a slide has scaled it. */
export function pointerIn(element: HTMLElement, event: MouseEvent): Point {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [(event.clientX - left) * element.offsetWidth / width, (event.clientY - top) * element.offsetHeight / height];
}

const apart = (a: Point, b: Point) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const midway = (a: Point, b: Point): Point => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];

/** Whether there is anything for a swipe to scroll. A frame cannot see its host's page, and supposes so. */
function canScroll(element: Element | null): boolean {
  if (!element) return parent !== window;
  const scrolls = element.scrollHeight > element.clientHeight + 1 &&
    (element === document.scrollingElement || getComputedStyle(element).overflowY === "auto");
  return scrolls || canScroll(element.parentElement);
}

export function listenForGestures(
  element: HTMLElement,
  on: Gestures,
  shown: ReadonlySignal<Frame | null>,
  isEmbedded: () => boolean,
): () => void {
  const { bareWheel, ...style } = GESTURES[on.kind];
  Object.assign(element.style, style, { touchAction: "pan-y" });
  const pressed = new Map<number, Point>();
  const listening = new AbortController();
  let dragging = false;
  let mayScroll = false;
  let wheelPause: ReturnType<typeof setTimeout>;

  function listen<Kind extends "wheel" | `pointer${"down" | "move" | "up" | "cancel" | "leave"}`>(
    kind: Kind,
    handle: (event: HTMLElementEventMap[Kind], frame: Frame, at: Point) => void,
  ): void {
    element.addEventListener(kind, (event) => {
      if (shown.peek()) handle(event, shown.peek()!, pointerIn(element, event));
    }, { signal: listening.signal, passive: false });
  }

  listen("pointerdown", (event, _, at) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    dragging = pressed.size > 0;
    mayScroll = event.pointerType !== "mouse" && !dragging && canScroll(element);
    pressed.set(event.pointerId, at);
  });
  // Two fingers always move the plot, and so does one where nothing can scroll.
  element.addEventListener("touchmove", (event) => {
    if (on.zoom && !mayScroll && event.cancelable) event.preventDefault();
  }, { signal: listening.signal, passive: false });
  listen("pointermove", (event, frame, at) => {
    const from = pressed.get(event.pointerId);
    if (!from) return on.hover?.(frame, at);
    if (!dragging && apart(at, from) < TAP_SLACK) return;
    const isUpright = Math.abs(at[1] - from[1]) >= Math.abs(at[0] - from[0]);
    if (mayScroll && !dragging && isUpright) return void pressed.delete(event.pointerId);
    dragging = true;
    on.hover?.(frame, null);
    pressed.delete(event.pointerId);
    const [other] = pressed.values();
    pressed.set(event.pointerId, at);
    if (!other) return on.drag?.(frame, at, from);
    on.drag?.(frame, midway(at, other), midway(from, other));
    on.zoom?.(frame, midway(at, other), (apart(from, other) + 1) / (apart(at, other) + 1));
  });
  for (const kind of ["pointerup", "pointercancel"] as const) {
    listen(kind, (event, frame, at) => {
      if (!pressed.delete(event.pointerId) || pressed.size) return;
      if (dragging) on.release?.();
      else if (kind === "pointerup") on.tap?.(frame, at);
    });
  }
  listen("pointerleave", (_, frame) => on.hover?.(frame, null));
  listen("wheel", (event, frame, at) => {
    // A trackpad's pinch arrives as the wheel with Ctrl.
    if (!on.zoom || !(event.ctrlKey || bareWheel(isEmbedded()))) return;
    event.preventDefault();
    on.zoom(frame, at, Math.exp(Math.max(-0.25, Math.min(0.25, event.deltaY * (event.ctrlKey ? 0.01 : 0.002)))));
    clearTimeout(wheelPause);
    wheelPause = setTimeout(() => on.release?.(), WHEEL_PAUSE_MS);
  });
  return () => listening.abort();
}
