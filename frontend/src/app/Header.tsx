import { Download, FolderOpen, Moon, Redo2, Sun, Undo2 } from "lucide-preact";
import { useRef } from "preact/hooks";
import { IconButton } from "../controls/IconButton.tsx";
import { addressOf } from "../state/address.ts";
import { useFigure } from "../state/context.ts";
import { openSceneFile, saveScene } from "../state/files.ts";
import { remember, remembered } from "../state/remembered.ts";
import { readerTheme } from "../state/theme.ts";
import { type Feature, features } from "../workbench/feature.ts";
import { Slot } from "../workbench/Slot.tsx";

const Tab = ({ title, isCurrent, onClick }: { title: string; isCurrent: boolean; onClick(): void }) => (
  <button type="button" aria-current={isCurrent && "page"} onClick={onClick}>{title}</button>
);

/** `page` is the one that is shown in place of the scene. */
export function Header({ page: current }: { page: Feature["page"] }) {
  const figure = useFigure();
  const { canRedo, canUndo, dark, problemKind, redo, undo } = figure;
  const { goTo, showKind } = addressOf(figure);
  const chooser = useRef<HTMLInputElement>(null);
  return (
    <header class="masthead">
      <h1>
        <img src="icon.svg" alt="" />
        <span>Talweg</span>
      </h1>
      <nav>
        {features.map(({ problem, page }) =>
          problem
            ? (problem.first || problem.kind === problemKind.value || remembered(problem.kind)) && (
              <Tab
                key={problem.title}
                title={problem.title}
                isCurrent={!current && problem.kind === problemKind.value}
                onClick={() => showKind(problem.kind, problem.first)}
              />
            )
            : page && (
              <Tab
                key={page.title}
                title={page.title}
                isCurrent={page === current}
                onClick={() => goTo(page.home)}
              />
            )
        )}
      </nav>
      <IconButton icon={Undo2} label="Undo" disabled={!canUndo.value} onClick={undo} />
      <IconButton icon={Redo2} label="Redo" disabled={!canRedo.value} onClick={redo} />
      <IconButton icon={FolderOpen} label="Open a scene file" onClick={() => chooser.current!.click()} />
      <IconButton icon={Download} label="Save the scene as a file" onClick={() => saveScene(figure)} />
      <IconButton
        class="theme"
        icon={dark.value ? Sun : Moon}
        label={dark.value ? "Light theme" : "Dark theme"}
        onClick={() => remember("theme", readerTheme.value = dark.value ? "light" : "dark")}
      />
      <Slot name="header" />
      <input
        ref={chooser}
        type="file"
        accept=".json,application/json"
        hidden
        onChange={({ currentTarget: input }) => {
          if (input.files?.[0]) openSceneFile(figure, input.files[0]);
          input.value = "";
        }}
      />
    </header>
  );
}
