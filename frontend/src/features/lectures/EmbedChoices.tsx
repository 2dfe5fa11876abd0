/** The author's choices for a figure. */

import type { Signal } from "@preact/signals";
import { MAX_CAPTION_LENGTH } from "../../constants.ts";
import { Segmented } from "../../controls/Segmented.tsx";
import { Tick } from "../../controls/Tick.tsx";
import type { Embed } from "../../generated.ts";
import { useFigure } from "../../state/context.ts";
import type { Figure } from "../../state/figure.ts";
import { features } from "../../workbench/feature.ts";
import { partsOnOffer } from "./embed.ts";

export type Layout = Embed & { parts: string[] };

export function EmbedChoices({ layout, preview }: { layout: Signal<Layout>; preview: Figure }) {
  const figure = useFigure();
  const { parts, caption, theme, magnification, autoplay, loop } = layout.value;
  const choose = (change: Partial<Layout>) => layout.value = { ...layout.value, ...change };
  const isInFile = (part: string) => preview.canShow(part) && !features.some((one) => one.serverParts?.includes(part));
  const ticks = (inFile: boolean) =>
    Object.entries(partsOnOffer(figure)).filter(([part]) => isInFile(part) === inFile).map(([part, title]) => (
      <Tick
        key={part}
        title={title}
        on={parts.includes(part)}
        set={(on) => choose({ parts: on ? [...parts, part] : parts.filter((other) => other !== part) })}
      />
    ));
  const forLinks = ticks(false);
  return (
    <div class="embed-choices">
      <div class="ticks" role="group" aria-label="Parts to show">{ticks(true)}</div>
      {forLinks.length > 0 && (
        <details class="for-links">
          <summary>Only in a link or an iframe</summary>
          <div class="ticks">{forLinks}</div>
        </details>
      )}
      <input
        type="text"
        aria-label="Caption"
        placeholder="Caption"
        maxLength={MAX_CAPTION_LENGTH}
        value={caption}
        onInput={(event) => choose({ caption: event.currentTarget.value })}
      />
      <div class="row">
        <Segmented
          label="Theme"
          choices={{ light: "Light", dark: "Dark", auto: "Reader’s" }}
          value={theme}
          onChange={(theme) => choose({ theme })}
        />
        <Tick title="Large type" on={magnification > 1} set={(on) => choose({ magnification: on ? 1.25 : 1 })} />
      </div>
      <div class="ticks">
        <Tick title="Autoplay" on={autoplay} set={(autoplay) => choose({ autoplay })} />
        <Tick title="Loop" on={loop} set={(loop) => choose({ loop })} />
      </div>
    </div>
  );
}
