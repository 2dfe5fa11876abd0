import { useSignal } from "@preact/signals";
import { Pencil } from "lucide-preact";
import { useRef } from "preact/hooks";
import { Fitted } from "../../controls/Fitted.tsx";
import { Tex } from "../../controls/Tex.tsx";
import { useFigure } from "../../state/context.ts";
import { surfaceOf } from "../../state/surface.ts";
import { Editor } from "./formula/Editor.tsx";
import { typingOf } from "./formula/typing.ts";

/** The surface's equation, then its helper definitions. While one is typed, this is its echo. */
export function Formula() {
  const { echoed, isLocked, offers, surfaceInfo } = useFigure(typingOf, surfaceOf);
  const editing = useSignal(false);
  const opener = useRef<HTMLButtonElement>(null);
  const [equation, ...helpers] = echoed.value ?? surfaceInfo.value.tex;
  const typeset = (
    <Fitted class="formula">
      {equation && <Tex tex={equation} />}
      {helpers.length > 0 && <span class="helpers">{helpers.map((tex) => <Tex key={tex} tex={tex} />)}</span>}
    </Fitted>
  );
  if (!offers("echo") || isLocked("problem")) return typeset;
  const close = (refocus: boolean) => {
    editing.value = false;
    if (refocus) opener.current?.focus();
  };
  return (
    <div class="editable-formula">
      <div class="formula-line" onClick={() => editing.value = !editing.value}>
        <button
          ref={opener}
          type="button"
          class="icon"
          aria-label="Edit the formula"
          title="Edit the formula, or type your own"
          aria-expanded={editing.value}
        >
          <Pencil />
        </button>
        {typeset}
      </div>
      {editing.value && <Editor onClose={close} />}
    </div>
  );
}
