/** The document around the figures: its header, notices, theme, type size and keys. */

import { batch, effect, signal } from "@preact/signals";
import { X } from "lucide-preact";
import { render } from "preact";
import { IconButton } from "../controls/IconButton.tsx";
import { addressOf } from "../state/address.ts";
import { FigureContext, useFigure } from "../state/context.ts";
import type { Figure } from "../state/figure.ts";
import { remembered } from "../state/remembered.ts";
import { pageRem, paletteStyle, presentedRem, readerTheme, remAt } from "../state/theme.ts";
import "../styles/index.css";
import { features } from "../workbench/feature.ts";
import { FigureView } from "../workbench/FigureView.tsx";
import { listenForKeys } from "../workbench/keys.ts";
import "./features.ts";
import { Header } from "./Header.tsx";

const TROUBLES = {
  ready: null,
  busy: "The server is busy. Trying again…",
  alone: "The server is not answering. Your browser carries on until it is back.",
  loading: "Starting Python in your browser. This takes a few seconds, once…",
  lost: "The server is not answering. Your scene is safe; reconnecting…",
};

function pageShown(figure: Figure) {
  const { otherPage } = addressOf(figure);
  return features.find(({ page }) => otherPage.value && page?.owns(otherPage.value))?.page;
}
/** The figure that the reader sees: the app's own, or another page's. */
const frontOf = (figure: Figure) => pageShown(figure)?.front(figure) ?? figure;

function Notices() {
  const figure = useFigure();
  const trouble = TROUBLES[figure.engine.status.value];
  const { notice } = frontOf(figure).notice.value ? frontOf(figure) : figure;
  const { reloaded } = figure.engine;
  return (
    <div class="notices" role="status">
      {trouble && <p class="notice">{trouble}</p>}
      {reloaded?.value?.error && (
        <div class="notice bad">
          <div>
            The last version of {reloaded.value.file} that worked is still in use.
            <pre class="fault">{reloaded.value.error}</pre>
          </div>
          <IconButton icon={X} label="Dismiss" onClick={() => reloaded.value = null} />
        </div>
      )}
      {notice.value && (
        <p class={notice.value.bad ? "notice bad" : "notice"}>
          <span>{notice.value.text}</span>
          <IconButton icon={X} label="Dismiss" onClick={() => notice.value = null} />
        </p>
      )}
    </div>
  );
}

/** Shows only once an answer is late. */
function Busy() {
  const { engine } = useFigure();
  return <div class="busy" data-testid="busy" data-busy={engine.unanswered.value > 0} />;
}

function App() {
  const figure = useFigure();
  const page = pageShown(figure);
  return (
    <>
      {figure.isOpen.value && frontOf(figure).shows("header") && <Header page={page} />}
      <main>{page ? <page.Page /> : <FigureView of={figure} />}</main>
      <Busy />
      <Notices />
    </>
  );
}

/** Give the document to a figure. */
export function showApp(figure: Figure): void {
  const { style } = document.documentElement;
  const [width, height] = [signal(innerWidth), signal(innerHeight)];
  addEventListener("resize", () => batch(() => (width.value = innerWidth, height.value = innerHeight)));
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || (figure.presenting.value = false));
  readerTheme.value = remembered("theme") ?? "auto";
  effect(() => {
    const { embed, enlargement, palette, presenting } = frontOf(figure);
    for (const [name, value] of Object.entries(paletteStyle(palette.value))) style.setProperty(name, value);
    pageRem.value = presenting.value
      ? presentedRem(width.value, height.value, enlargement.value)
      : remAt(width.value, embed.value?.magnification ?? 1);
    style.fontSize = `${pageRem.peek()}px`;
  });
  listenForKeys(() => frontOf(figure));
  render(
    <FigureContext.Provider value={figure}>
      <App />
    </FigureContext.Provider>,
    document.body,
  );
}
