/** What the start point is dragged by. The overlay draws it; this takes the pointer and the keys. */

import type { ReadonlySignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { LOCKED } from "../controls/Lockable.tsx";
import { formatPoint } from "../format.ts";
import type { Point, Window } from "../geometry.ts";
import { useFigure } from "../state/context.ts";
import { contains, type Frame, span } from "./frame.ts";
import { pointerIn } from "./gestures.ts";
import type { Box } from "./marks.ts";
import { tidy } from "./window.ts";

interface Props {
  frame: ReadonlySignal<Frame | null>;
  at: () => Point;
  /** `arrow` is the direction of the key that moved it, if one did. */
  move: (to: Point, arrow?: Point) => void;
  name?: string;
  /** Where it is, in words. By default its coordinates. */
  place?: string;
  testId?: string;
  /** What it covers, measured from its point. By default a disc. */
  area?: Box;
  onClick?: () => void;
  /** For a shortcut to what another control does. */
  pointerOnly?: boolean;
  /** By an exercise. A try to move it is then refused, with the reason. */
  isLocked?: boolean;
}

const ARROWS: Record<string, Point> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** An arrow key's strides in the height of a window. */
const STRIDES = 200;

/** Whether a point is within half a stride of where it began. */
export const isBackAt = (home: Point, point: Point, window: Window): boolean =>
  home.every((at, axis) => Math.abs(at - point[axis]) < span(window[1]) / STRIDES / 2);

/** A point kept in view, with no more digits than the screen can tell apart. */
export function placed(frame: Frame, point: Point): Point {
  const within = point.map((value, axis) => {
    const [low, high] = frame.window[axis];
    return Math.min(high - (high - low) / 500, Math.max(low + (high - low) / 500, value));
  });
  return tidy(within as Point, frame);
}

export function StartHandle(
  { frame: shown, at, move, name = "Start", place, testId = "start-handle", area, onClick, pointerOnly, isLocked }:
    Props,
) {
  const { commit } = useFigure();
  const grip = useRef<Point | null>(null);
  const isCornered = useRef(false);
  const [frame, point] = [shown.value, at()];
  if (!frame || !contains(frame.window, ...point)) return null;
  const [x, y] = frame.project(...point);
  // The zoom buttons leave the corner to the start, but not while they are being pressed.
  if (!document.querySelector(".plot-tools:hover")) {
    isCornered.current = x > frame.box.left + frame.box.width - 8.3 * frame.rem && y < frame.box.top + 4 * frame.rem;
  }
  const pointer = (event: PointerEvent) => pointerIn((event.currentTarget as HTMLElement).parentElement!, event);
  const letGo = () => {
    grip.current = null;
    commit();
  };
  return (
    <button
      type="button"
      class={isLocked ? "start-handle locked" : "start-handle"}
      title={isLocked ? LOCKED : undefined}
      data-testid={testId}
      data-cornered={isCornered.current && !pointerOnly}
      {...pointerOnly && { tabIndex: -1, "aria-hidden": true }}
      aria-label={`${name} at ${place ?? formatPoint(...point, span(frame.window[0]))}. ${
        isLocked ? LOCKED : "Drag it, or use the arrow keys"
      }.`}
      style={{
        ...Object.fromEntries(Object.entries(area ?? {}).map(([side, size]) => [side, `${size}px`])),
        transform: `translate(${x}px, ${y}px)`,
      }}
      onClick={onClick}
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        const [px, py] = pointer(event);
        grip.current = [x - px, y - py];
      }}
      onPointerMove={(event) => {
        const [px, py] = grip.current ? pointer(event) : [];
        const pixel = grip.current && [px! + grip.current[0], py! + grip.current[1]] as Point;
        const to = pixel && (frame.locate(...pixel) ?? frame.nearest?.(...pixel));
        if (to) move(placed(frame, to));
      }}
      onLostPointerCapture={letGo}
      onKeyDown={(event) => {
        const arrow = ARROWS[event.key];
        if (!arrow) return;
        event.preventDefault();
        const stride = span(frame.window[1]) / (event.shiftKey ? STRIDES / 10 : STRIDES);
        const across = stride *
          (frame.flat ? span(frame.window[0]) / span(frame.window[1]) * frame.box.height / frame.box.width : 1);
        move(placed(frame, [at()[0] + arrow[0] * across, at()[1] + arrow[1] * stride]), arrow);
      }}
      onKeyUp={(event) => event.key in ARROWS && commit()}
    />
  );
}
