/** Buttons that save a figure as a still or a video, and the paths as a table. */

import { computed, signal, useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Segmented } from "../../controls/Segmented.tsx";
import { Select } from "../../controls/Select.tsx";
import { perFigure, useFigure } from "../../state/context.ts";
import type { Figure } from "../../state/figure.ts";
import { download } from "../../state/files.ts";
import type { Slots } from "../../workbench/feature.ts";
import { partOf, plotsOf } from "./parts.ts";
import { type Format, type Settings, type Shape, SHAPES, type Watch } from "./settings.ts";
import { fetchTable } from "./tables.ts";

const SHAPE_TITLES = Object.fromEntries(Object.entries(SHAPES).map(([name, { title }]) => [name, title]));
const LENGTHS = { auto: "As played", "3 s": "3 s", "5 s": "5 s", "20 s": "20 s", "40 s": "40 s" };
const SWITCHES = { heading: "Heading", panels: "Side panels", legend: "Legend" };

type Kind = Format | "csv" | "json";

const pictureDownloadsOf = perFigure((figure) => {
  const { embed, engine } = figure;

  /** Kept while the dialog is closed. */
  const chosen = signal({
    shape: "slide" as Shape,
    part: "",
    theme: "light" as Settings["theme"],
    length: "auto",
    heading: true,
    panels: true,
    legend: true,
  });
  const choose = (change: Partial<typeof chosen.value>) => chosen.value = { ...chosen.value, ...change };

  const parts = computed(() => plotsOf(figure).map(partOf));
  const part = computed(() => parts.value.includes(chosen.value.part) ? chosen.value.part : "");

  /** Of the preview's scene, with all the plots that the app has on show. */
  async function save(kind: Kind, { preview, withTable }: Slots["share"], watch: Required<Watch>): Promise<void> {
    const shown = preview.snapshot();
    const draft = { ...shown, view: { ...shown.view, embed: embed.peek() } };
    if (kind === "csv" || kind === "json") {
      const table = await fetchTable(figure, draft, kind, withTable, watch.signal);
      return download(figure, table, `runs.${kind}`);
    }
    const isStill = kind !== "gif" && kind !== "mp4";
    const { shape, theme, length, heading, panels, legend } = chosen.peek();
    const { size } = SHAPES[shape];
    const { makePicture } = await import("./make.ts");
    const picture = await makePicture(draft, engine, {
      format: kind,
      size: size.map((pixels) => kind === "gif" ? pixels / 2 : pixels) as Settings["size"],
      title: heading ? null : "",
      step: isStill ? Math.round(preview.position.peek()) : null,
      seconds: length === "auto" ? null : parseFloat(length),
      ...{ shape, theme, textScale: 1, panels, part: part.peek(), legend },
    }, watch);
    watch.signal.throwIfAborted();
    download(figure, picture, kind);
  }
  return { choose, chosen, part, parts, save };
});

function Look() {
  const { choose, chosen, part, parts } = useFigure(pictureDownloadsOf);
  const { shape, theme } = chosen.value;
  return (
    <div class="picture-look">
      <Select<string>
        label="Shape"
        choices={SHAPE_TITLES}
        value={shape}
        onChange={(shape) => choose({ shape: shape as Shape })}
      />
      <Select<string>
        label="Part"
        choices={{
          "": "Whole figure",
          ...Object.fromEntries(parts.value.map((name) => [name, `${name[0].toUpperCase() + name.slice(1)} alone`])),
        }}
        value={part.value}
        onChange={(part) => choose({ part })}
      />
      <Segmented
        label="Picture theme"
        choices={{ light: "Light", dark: "Dark" }}
        value={theme}
        onChange={(theme) => choose({ theme })}
      />
      <div>
        {(Object.keys(SWITCHES) as (keyof typeof SWITCHES)[]).filter((name) => !(part.value && name === "panels")).map((
          name,
        ) => (
          <label key={name} class="switch">
            <input
              type="checkbox"
              role="switch"
              checked={chosen.value[name]}
              onChange={(event) => choose({ [name]: event.currentTarget.checked })}
            />
            {SWITCHES[name]}
          </label>
        ))}
      </div>
    </div>
  );
}

const StepOnShow = ({ of }: { of: Figure }) => <>Of step {Math.round(of.position.value)}</>;

export function PictureDownloads(shared: Slots["share"]) {
  const { choose, chosen, save } = useFigure(pictureDownloadsOf);
  const work = useSignal<{ kind: Kind; stop: AbortController; share?: number } | null>(null);
  const problem = useSignal("");
  useEffect(() => () => work.peek()?.stop.abort(), []);

  async function start(kind: Kind): Promise<void> {
    if (work.peek()) return;
    const stop = new AbortController();
    work.value = { kind, stop };
    problem.value = "";
    try {
      await save(kind, shared, { signal: stop.signal, progress: (share) => work.value = { kind, stop, share } });
    } catch (error) {
      if (!stop.signal.aborted) problem.value = `The ${kind.toUpperCase()} was not made. ${(error as Error).message}`;
    } finally {
      work.value = null;
    }
  }

  // They stay enabled while work goes on, or the keyboard's focus would be lost.
  const buttons = (...kinds: Kind[]) => (
    <div>
      {kinds.map((kind) => (
        <button
          key={kind}
          type="button"
          aria-disabled={work.value !== null}
          onClick={() => start(kind)}
        >
          {kind.toUpperCase()}
        </button>
      ))}
    </div>
  );

  return (
    <>
      <h3>Pictures, video and data</h3>
      <div class="picture-downloads">
        <Look />
        <div class="picture-kinds">
          <strong>Still</strong>
          {buttons("png", "svg", "pdf")}
          <span>{!work.value && <StepOnShow of={shared.preview} />}</span>
          <strong>Video</strong>
          {buttons("mp4", "gif")}
          <Select<string>
            label="Video length"
            choices={LENGTHS}
            value={chosen.value.length}
            onChange={(length) => choose({ length })}
          />
          <strong>Data</strong>
          {buttons("csv", "json")}
          <span>All steps</span>
        </div>
        <div class="picture-status" role="status">
          {work.value && (
            <>
              <span>Making the {work.value.kind.toUpperCase()}…</span>
              {work.value.share === undefined
                ? <progress key="waiting" aria-label="Progress" />
                : <progress key="counting" aria-label="Progress" value={work.value.share} />}
              <button type="button" onClick={() => work.peek()?.stop.abort()}>Cancel</button>
            </>
          )}
        </div>
        {problem.value && <p role="alert">{problem.value}</p>}
      </div>
    </>
  );
}
