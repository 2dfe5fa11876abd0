import { useRef } from "preact/hooks";

interface Props {
  "aria-label": string;
  "aria-valuetext"?: string;
  /** Whole numbers from 0 to `max`. */
  value: number;
  max: number;
  /** How much of the track is filled. */
  share: number;
  onInput(value: number): void;
  /** Ends the gesture. */
  onCommit?(): void;
}

/** A finger that has gone this many pixels sideways, and less than that up or down, means to slide. */
const SLACK = 6;

/** A slider. A finger moves it by a tap or by a sideways drag, and never by a swipe that scrolls. */
export function Range({ share, onInput, onCommit, ...props }: Props) {
  /** A touch that has not yet shown what it means, and the value that it would give. */
  const touch = useRef<{ x: number; y: number; value?: number; scrolls?: boolean } | null>(null);
  function accept(): void {
    const value = touch.current?.value;
    touch.current = null;
    if (value !== undefined) onInput(value);
  }
  return (
    <input
      type="range"
      min={0}
      {...props}
      style={{ "--share": share }}
      onPointerDown={({ pointerType, clientX: x, clientY: y }) =>
        touch.current = pointerType === "touch" ? { x, y } : null}
      onPointerMove={({ clientX, clientY }) => {
        if (!touch.current || touch.current.scrolls) return;
        const [across, down] = [Math.abs(clientX - touch.current.x), Math.abs(clientY - touch.current.y)];
        if (across > SLACK && across > down) accept();
        else if (down > SLACK) touch.current.scrolls = true;
      }}
      onPointerCancel={() => touch.current && (touch.current.scrolls = true)}
      // A slider that returns to where it began fires no change.
      onPointerUp={() => touch.current?.scrolls || (accept(), onCommit?.())}
      onTouchEnd={() => touch.current = null}
      onTouchCancel={() => touch.current = null}
      onInput={({ currentTarget: input }) => {
        if (!touch.current) return onInput(input.valueAsNumber);
        touch.current.value = input.valueAsNumber;
        input.valueAsNumber = props.value;
      }}
      onChange={onCommit}
    />
  );
}
