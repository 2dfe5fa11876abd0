/** Adds, moves and edits notes. The overlay draws them; these take the pointer and the keys. */

import { batch, type ReadonlySignal, signal } from "@preact/signals";
import { Check, MessageSquarePlus, MoveUpRight, Trash2 } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { MAX_NOTE_LENGTH, MAX_NOTES } from "../constants.ts";
import { IconButton } from "../controls/IconButton.tsx";
import type { Note } from "../generated.ts";
import type { Point } from "../geometry.ts";
import { perFigure, useFigure } from "../state/context.ts";
import { type Frame, span } from "./frame.ts";
import "./notes.css";
import { noteLayout } from "./notes.ts";
import { placed, StartHandle } from "./StartHandle.tsx";

/** A point at shares of the window's width and height from another. */
const beside = (frame: Frame, [x, y]: Point, across: number, up: number): Point =>
  placed(frame, [x + across * span(frame.window[0]), y + up * span(frame.window[1])]);

const notesOf = perFigure(({ commit, editView, presenting, shows, view }) => {
  /** The note whose editor is open. */
  const editing = signal<number | null>(null);
  const notes = () => view.value.notes;
  const editNote = (index: number, change: Partial<Note>) =>
    editView({ notes: notes().with(index, { ...notes()[index], ...change }) });

  /** Adding a note and typing it are one step to undo. A note with neither words nor an arrow goes. */
  const close = () =>
    batch(() => {
      editing.value = null;
      editView({ notes: notes().filter(({ text, to }) => text.trim() || to) });
      commit();
    });

  function add(frame: Frame): void {
    const corner: Point = [frame.window[0][0], frame.window[1][0]];
    const at = beside(frame, corner, 0.4, 0.8 - 0.1 * (notes().length % 6));
    editView({ notes: [...notes(), { text: "", at, to: beside(frame, at, 0.15, -0.15) }] });
    editing.value = notes().length - 1;
  }
  return { add, canNote: () => shows("notes") && !presenting.value, close, editing, editNote, notes };
});

interface Props {
  frame: ReadonlySignal<Frame | null>;
}

export function AddNote({ frame }: Props) {
  const { add, canNote, notes } = useFigure(notesOf);
  if (!canNote() || notes().length >= MAX_NOTES) return null;
  return <IconButton icon={MessageSquarePlus} label="Add a note" onClick={() => frame.value && add(frame.value)} />;
}

function Editor({ frame, index }: { frame: Frame; index: number }) {
  const { close, editNote, notes } = useFigure(notesOf);
  const root = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    root.current!.querySelector("input")!.focus({ preventScroll: true });
    const leave = ({ target }: Event) => root.current!.contains(target as Node) || close();
    const listening = new AbortController();
    for (const kind of ["pointerdown", "focusin"]) {
      addEventListener(kind, leave, { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  const { text, at, to } = notes()[index];
  // At the edge of the plot that is farther from the note, so that the note is seen as it is typed.
  const side = frame.project(...at)[1] > frame.height / 2 ? "top" : "bottom";
  return (
    <div ref={root} class="note-editor" data-side={side} role="group" aria-label="Note">
      <input
        type="text"
        aria-label="Text of the note"
        placeholder="Words, or $\TeX$"
        maxLength={MAX_NOTE_LENGTH}
        value={text}
        onInput={(event) => editNote(index, { text: event.currentTarget.value })}
        onKeyDown={({ key, isComposing }) => !isComposing && (key === "Enter" || key === "Escape") && close()}
      />
      <IconButton
        icon={MoveUpRight}
        label="Arrow"
        aria-pressed={!!to}
        onClick={() => editNote(index, { to: to ? null : beside(frame, at, 0.15, -0.15) })}
      />
      <IconButton
        icon={Trash2}
        label="Remove the note"
        onClick={() => (editNote(index, { text: "", to: null }), close())}
      />
      <IconButton icon={Check} label="Done" onClick={close} />
    </div>
  );
}

function Handles({ frame, index }: Props & { index: number }) {
  const { editing, editNote, notes } = useFigure(notesOf);
  const wasMoved = useRef(false);
  const [note, { project, rem }] = [notes()[index], frame.value!];
  const box = noteLayout(frame.value!, note)?.box;
  const [x, y] = project(...note.at);
  const [width, height] = [box?.width ?? 0, box?.height ?? 0].map((size) => Math.max(size, 1.8 * rem));
  return (
    <>
      {box && (
        <StartHandle
          frame={frame}
          name={`Note “${note.text}”`}
          testId="note"
          at={() => notes()[index].at}
          move={(at, arrow) => (wasMoved.current = !arrow, editNote(index, { at }))}
          area={{
            left: box.left + (box.width - width) / 2 - x,
            top: box.top + (box.height - height) / 2 - y,
            width,
            height,
          }}
          onClick={() => wasMoved.current ? wasMoved.current = false : editing.value = index}
        />
      )}
      {note.to && (
        <StartHandle
          frame={frame}
          name={`Arrow of “${note.text}”`}
          testId="note-tip"
          at={() => notes()[index].to!}
          move={(to) => editNote(index, { to })}
        />
      )}
    </>
  );
}

export function NoteHandles({ frame }: Props) {
  const { canNote, editing, notes } = useFigure(notesOf);
  if (!frame.value || !canNote()) return null;
  const index = editing.value ?? -1;
  return (
    <>
      {notes().map((_, index) => <Handles key={index} {...{ frame, index }} />)}
      {notes()[index] && <Editor key={`editor ${index}`} frame={frame.value} index={index} />}
    </>
  );
}
