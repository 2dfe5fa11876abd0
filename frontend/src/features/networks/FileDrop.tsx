import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Dialog } from "../../controls/Dialog.tsx";
import { useFigure } from "../../state/context.ts";
import { dataFileOf } from "./table.ts";

function Query() {
  const { query } = useFigure(dataFileOf);
  const { title, reason, answers } = query.value!;
  const close = () => query.value = null;
  return (
    <Dialog title={title} onClose={close}>
      <p>{reason}</p>
      <div class="actions">
        {answers.map(([text, act]) => <button key={text} type="button" onClick={() => (close(), act())}>{text}
        </button>)}
      </div>
    </Dialog>
  );
}

/** Takes a file that is dropped anywhere on the page. */
export function FileDrop() {
  const { offers, openDataFile, query, scene } = useFigure(dataFileOf);
  const isOver = useSignal(false);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: "dragover" | "dragleave" | "drop", act: (event: DragEvent) => void) =>
      addEventListener(type, (event) => {
        if (!offers("read_table") || !event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        act(event);
      }, { signal: listening.signal });
    on("dragover", () => isOver.value = true);
    on("dragleave", (event) => isOver.value = event.relatedTarget !== null);
    on("drop", ({ dataTransfer }) => {
      isOver.value = false;
      if (dataTransfer!.files[0]) openDataFile(dataTransfer!.files[0]);
    });
    return () => listening.abort();
  }, []);
  if (query.value) return <Query />;
  return isOver.value
    ? (
      <p class="drop-veil">
        Drop{" "}
        {scene.value.surface && "a run’s path to race it, "}a CSV or Excel file to train on it, or a scene file to open
        it
      </p>
    )
    : null;
}
