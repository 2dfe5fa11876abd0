/** Every way to hand a scene on. */

import { type Signal, signal, untracked, useSignal } from "@preact/signals";
import { Download } from "lucide-preact";
import { useEffect, useMemo } from "preact/hooks";
import { CopyField } from "../../controls/CopyField.tsx";
import { Dialog } from "../../controls/Dialog.tsx";
import { Tick } from "../../controls/Tick.tsx";
import type { OfflinePage, PythonCode, TorchCode } from "../../generated.ts";
import { perFigure, useFigure } from "../../state/context.ts";
import { createFigure, type Figure } from "../../state/figure.ts";
import { download } from "../../state/files.ts";
import { linkTo } from "../../state/link.ts";
import { simpleJob } from "../../state/requests.ts";
import { Slot } from "../../workbench/Slot.tsx";
import { connectAsFile, type Extras } from "./asFile.ts";
import { partsOnOffer } from "./embed.ts";
import { EmbedChoices, type Layout } from "./EmbedChoices.tsx";
import { FIGURE_SIZE, Preview } from "./Preview.tsx";

function snippet(address: string, title: string): string {
  const frame = document.createElement("iframe");
  const attributes = { src: address, title, ...FIGURE_SIZE, style: "border: 0; max-width: 100%", allowfullscreen: "" };
  for (const [name, value] of Object.entries(attributes)) frame.setAttribute(name, String(value));
  return frame.outerHTML;
}

const sharingOf = perFigure((figure) => {
  const { concealed, engine, position, resource, snapshot, view } = figure;
  /** Kept while the page is open, so that a lecture's figures come out alike. */
  const layout = signal<Layout>({
    parts: ["formula", "params", "landscape", "predictions", "timeline", "runs", "sliders", "present"],
    caption: "",
    theme: "light",
    magnification: 1,
    autoplay: false,
    loop: false,
  });

  const isSharing = signal(false);
  const python = resource(simpleJob<PythonCode>("python", true), () => isSharing.value && { scene: snapshot() });
  const pytorch = resource(
    simpleJob<TorchCode>("pytorch", true),
    () => isSharing.value && figure.scene.value.network && { scene: snapshot() },
  );

  /** A figure of its own, so that what is changed in it is what is handed on, and the user's scene stays as it is. */
  function createPreview(extras: Extras): Figure {
    // Diagnostics that are open on screen begin ticked.
    const parts = layout.peek().parts.filter((part) => part !== "diagnostics");
    layout.value = { ...layout.peek(), parts: view.peek().network.diagnostics ? [...parts, "diagnostics"] : parts };
    const chosen = () => ({
      ...layout.value,
      parts: layout.value.parts.filter((part) => part in partsOnOffer(figure)),
    });
    const preview = createFigure(
      untracked(() => ({ ...snapshot(), view: { ...snapshot().view, embed: chosen() } })),
      engine,
      { connect: connectAsFile(engine, extras) },
    );
    preview.ready.then((isOpen) => {
      if (!isOpen) return;
      if (!concealed.peek()) preview.seek(Math.round(position.peek()));
      preview.watch(() => preview.setView({ embed: chosen() }));
    });
    return preview;
  }
  return { createPreview, isSharing, layout, python, pytorch };
});

const PICKER_PARTS = ["picker", "options"];

function DownloadPage({ preview, withData, withPickers }: { preview: Figure } & Extras) {
  const { layout } = useFigure(sharingOf);
  const job = withPickers.value ? "export_with_pickers" : "export";
  function keepPickers(on: boolean): void {
    withPickers.value = on;
    if (on) layout.value = { ...layout.peek(), parts: [...new Set([...layout.peek().parts, ...PICKER_PARTS])] };
  }
  const [problem, whyRecorded] = [useSignal(""), useSignal("")];
  const isBusy = preview.pending.value.has(job);
  async function save(): Promise<void> {
    problem.value = whyRecorded.value = "";
    // The 2D/3D switch is there only if the page carries the 3D trace.
    const page = await preview.ask<OfflinePage>(job, {
      scene: preview.snapshot(),
      ask: { with_3d: preview.shows("view"), with_data: withData.value },
    });
    if (page?.type === "page") {
      download(preview, new Blob([page.html], { type: "text/html" }), "html");
      whyRecorded.value = page.why_recorded;
    }
    if (page?.type === "failure") problem.value = page.remedy;
  }
  const hasTable = !!preview.scene.value.network?.table;
  const promise = !hasTable
    ? preview.whyRecorded.value || "One file that stays live with no server or network."
    : withData.value
    ? `${preview.whyRecorded.value || "It retrains with no server."} Anyone with the file can read every row.`
    : "A recording, which holds only the rows that it plots.";
  return (
    <>
      <div class="row">
        <button type="button" class="primary" disabled={isBusy} onClick={save}>
          <Download /> {isBusy ? "Preparing…" : "Download HTML"}
        </button>
        <p role="status" class={problem.value ? "hint bad" : "hint"}>{problem.value || whyRecorded.value || promise}</p>
      </div>
      {preview.scene.value.surface && (
        <Tick title="Keep the surface and optimizer pickers" on={withPickers.value} set={keepPickers} />
      )}
      {hasTable && (
        <Tick
          title="Put my table in the file"
          on={withData.value}
          set={(on) => (withData.value = on, whyRecorded.value = "", preview.revise((scene) => scene))}
        />
      )}
    </>
  );
}

const TOO_LONG = "Too long for a browser. Leave your data out, or save the scene as a file.";

function Links({ preview, withTable }: { preview: Figure; withTable: Signal<boolean> }) {
  const figure = useFigure();
  const { scene } = figure;
  const { layout, python, pytorch } = sharingOf(figure);
  const [link, own] = [preview, figure].map((one) => linkTo(one.saved.value!, withTable.value) ?? "");
  const isWithheld = !!scene.value.network?.table && !withTable.value;
  const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  const frame = link && snippet(link, layout.value.caption || "Optimizers on a loss surface");
  return (
    <>
      <CopyField label="Link to the figure" action="Copy figure link" text={link} placeholder={TOO_LONG} />
      <CopyField label="Code for an iframe" action="Copy iframe" text={frame} placeholder={TOO_LONG} />
      <h3>The scene, to work on</h3>
      <CopyField label="Link to the scene" action="Copy link" text={own} placeholder={TOO_LONG} />
      <CopyField
        label="Python code"
        action="Copy as Python"
        text={python.answer.value?.code ?? ""}
        placeholder={python.failure.value?.remedy}
      />
      {scene.value.network && (
        <CopyField
          label="PyTorch script"
          action="Copy as PyTorch"
          text={isWithheld ? "" : pytorch.answer.value?.code ?? ""}
          placeholder={isWithheld ? "It holds your data. Tick the box below." : pytorch.failure.value?.remedy}
        />
      )}
      {!!pytorch.answer.value?.differences.length && <p class="hint">{pytorch.answer.value.differences.join(" ")}</p>}
      {scene.value.network?.table && (
        <div>
          <Tick title="Put my data in the links and the JSON" on={withTable.value} set={(on) => withTable.value = on} />
          <p class="hint">
            {withTable.value
              ? "Anyone with a link or the PyTorch script can read every row."
              : "Without it, a link asks its reader for the file."}
          </p>
        </div>
      )}
      {isLocal && <p class="hint">Links reach this computer alone. For other readers, download the file.</p>}
    </>
  );
}

export function ShareDialog({ onClose }: { onClose: () => void }) {
  const { createPreview, isSharing, layout } = useFigure(sharingOf);
  const [withTable, extras] = [useSignal(false), { withData: useSignal(false), withPickers: useSignal(false) }];
  const preview = useMemo(() => createPreview(extras), []);
  useEffect(() => (isSharing.value = true, () => (isSharing.value = false, preview.close())), []);
  const isReady = preview.isOpen.value;
  return (
    <Dialog title="Share" class="wide share" onClose={onClose}>
      <div class="share-columns">
        <section aria-label="The figure">
          <h3>A figure for slides and course pages</h3>
          <Preview of={preview} />
          {preview.notice.value?.bad && <p class="hint bad" role="alert">{preview.notice.value.text}</p>}
          {isReady && <DownloadPage {...{ preview, ...extras }} />}
          {isReady && <Links {...{ preview, withTable }} />}
        </section>
        <section aria-label="Choices">
          <h3>The figure shows</h3>
          <EmbedChoices {...{ layout, preview }} />
          {isReady && <Slot name="share" preview={preview} withTable={withTable.value} />}
        </section>
      </div>
    </Dialog>
  );
}
