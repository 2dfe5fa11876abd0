import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { MAX_COORDINATE } from "../../../constants.ts";
import { NumberBox } from "../../../controls/NumberBox.tsx";
import { Popover } from "../../../controls/Popover.tsx";
import { useFigure } from "../../../state/context.ts";
import { surfaceOf } from "../../../state/surface.ts";
import "./formula.css";
import { typingOf } from "./typing.ts";

/** Letters shown on each side of a fault. */
const CONTEXT = 28;

function Fault() {
  const { fault } = useFigure(typingOf);
  if (!fault.value) return <p class="hint">Plain, Python or LaTeX. Other names become sliders.</p>;
  const { text, failure: { span, remedy } } = fault.value;
  // The server counts code points.
  const letters = [...text];
  const [at, length] = span ?? [0, 0];
  const piece = (from: number, to: number) => letters.slice(Math.max(0, from), to).join("").replace(/\s/g, " ");
  const end = at + Math.min(length, 2 * CONTEXT);
  return (
    <div class="fault" role="alert">
      {span && (
        <code>
          {at > CONTEXT && "…"}
          {piece(at - CONTEXT, at)}
          <mark>{piece(at, end) || " "}</mark>
          {piece(end, end + CONTEXT)}
          {letters.length > end + CONTEXT && "…"}
        </code>
      )}
      <p>{remedy}</p>
    </div>
  );
}

function Domain() {
  const { changeDomain, changeSize, scene, surface, surfaceInfo } = useFigure(surfaceOf, typingOf);
  const { domain } = surface.value;
  const box = (axis: number, end: number, label: string) => (
    <NumberBox
      label={label}
      value={domain[axis][end]}
      limits={[-MAX_COORDINATE, MAX_COORDINATE]}
      onChange={(value) => changeDomain(axis, end, value)}
    />
  );
  return (
    <div class="domain" role="group" aria-label="Domain">
      {surfaceInfo.value.coordinates.slice(0, domain?.length ?? 0).map((name, axis) => (
        <span key={axis}>
          {box(axis, 0, `Lowest ${name}`)} ≤ <i>{name}</i> ≤ {box(axis, 1, `Highest ${name}`)}
        </span>
      ))}
      {surfaceInfo.value.is_sized && (
        <span>
          <i>n</i> ={" "}
          <NumberBox
            label="Dimensions"
            value={scene.value.start.length}
            limits={[2, 10_000]}
            whole
            onChange={changeSize}
          />
        </span>
      )}
    </div>
  );
}

export function Editor({ onClose }: { onClose: (refocus: boolean) => void }) {
  const { beginTyping, fault, isAfresh, surfaceInfo, typed } = useFigure(typingOf, surfaceOf);
  const text = useSignal(fault.peek()?.text ?? surfaceInfo.peek().formula);
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    beginTyping();
    field.current!.focus();
    field.current!.select();
  }, []);
  return (
    <Popover class="formula-editor" onClose={() => onClose(false)}>
      <textarea
        ref={field}
        aria-label="Formula"
        aria-invalid={fault.value !== null}
        placeholder="x^2 + a y^2"
        rows={1}
        autocapitalize="off"
        spellcheck={false}
        value={text.value}
        onBeforeInput={({ currentTarget: { selectionStart, selectionEnd, value } }) =>
          selectionEnd - selectionStart === value.length && (isAfresh.value = true)}
        onInput={(event) => typed(text.value = event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
          event.preventDefault();
          typed(text.value, 0).then((shown) => shown && onClose(true));
        }}
      />
      <Fault />
      <Domain />
    </Popover>
  );
}
