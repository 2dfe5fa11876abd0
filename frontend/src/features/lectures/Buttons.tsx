import { useSignal } from "@preact/signals";
import { Maximize, Minimize, Presentation, SlidersHorizontal, SquareArrowOutUpRight } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { IconButton } from "../../controls/IconButton.tsx";
import { useFigure } from "../../state/context.ts";
import { present, presentingOf } from "../../workbench/presenting.ts";
import { followEmbed } from "./embed.ts";

export function HeaderButtons() {
  const figure = useFigure();
  // Loaded on first use, which keeps it out of exported pages.
  const loaded = useSignal<typeof import("./ShareDialog.tsx") | null>(null);
  const ShareDialog = loaded.value?.ShareDialog;
  return (
    <>
      <button type="button" class="present" onClick={() => present(figure, true)}>
        <Presentation /> Present
      </button>
      <button
        type="button"
        class="primary"
        aria-haspopup="dialog"
        onClick={async () => loaded.value = await import("./ShareDialog.tsx")}
      >
        Share
      </button>
      {ShareDialog && <ShareDialog onClose={() => loaded.value = null} />}
    </>
  );
}

export function FigureTools() {
  const figure = useFigure();
  const { embed, fillsPage, offers, presenting, setView, shows } = figure;
  const { resultsOnly, toggleControls } = presentingOf(figure);
  if (presenting.value) {
    return (
      <>
        <IconButton
          class="figure-tool"
          icon={SlidersHorizontal}
          label="Sliders and chart"
          aria-pressed={!resultsOnly.value}
          onClick={toggleControls}
        />
        <IconButton
          class="figure-tool"
          icon={Minimize}
          label="Stop presenting"
          onClick={() => present(figure, false)}
        />
      </>
    );
  }
  if (!embed.value) return null;
  return (
    <>
      {shows("present") && document.fullscreenEnabled && (
        <IconButton
          class="figure-tool"
          icon={Maximize}
          label="Present"
          disabled={!fillsPage}
          onClick={() => present(figure, true)}
        />
      )}
      {parent === window && fillsPage && offers("lessons") && (
        <IconButton
          class="figure-tool"
          icon={SquareArrowOutUpRight}
          label="Open in the full app"
          onClick={() => setView({ embed: null })}
        />
      )}
    </>
  );
}

export function FigureFooter() {
  const figure = useFigure();
  const { embed } = figure;
  useEffect(() => followEmbed(figure), []);
  return embed.value?.caption ? <footer class="caption">{embed.value.caption}</footer> : null;
}
