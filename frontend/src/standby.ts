/** A served page's own engine. `talweg/site/standby.py` writes the script that it is made from. */

import { effect } from "@preact/signals";
import type { Engine } from "./engine/engine.ts";
import { type Program, Refusal } from "./engine/offline/live.ts";
import { provide, unpacked } from "./engine/offline/package.ts";
import type { Reader } from "./engine/site/describing.ts";
import { siteEngine } from "./engine/site/engine.ts";
import { createLibrary } from "./engine/site/library.ts";
import { handlers, jobs } from "./liveJobs.ts";
import type { Figure } from "./state/figure.ts";

interface Script {
  site: string;
  programs: Record<string, () => Program>;
}

/** A typed formula is adopted once the typing has paused for this long. */
const PAUSE_MS = 500;

function noWorker(): never {
  throw new Error("A Worker would have to evaluate text.");
}

export async function standbyEngine(address: string, server: Engine, figure: Figure): Promise<Engine> {
  const { site, programs }: Script = await import(/* @vite-ignore */ address);
  for (const [name, make] of Object.entries(programs)) {
    let program: Program;
    provide(name, (...inputs) => (program ??= make())(...inputs));
  }
  const { index, files } = unpacked<{ index: string; files: Record<string, Uint8Array> }>(site);
  const line = server.channel(() => null);
  /** The server reads a typed formula while it can. */
  const reader: Reader = {
    ask: (job, question) =>
      new Promise((resolve, reject) => {
        const refuse = () => reject(new Refusal("", "This waits for the server."));
        if (job !== "member") return refuse();
        line.request(job, question, (message) => message.type === job ? resolve(message as never) : refuse());
      }),
  };
  const library = createLibrary(index, (name) => Promise.resolve(files[name]));
  const own = siteEngine(library, { jobs, handlers, startWorker: noWorker }, true, undefined, reader);
  effect(() => {
    const shown = figure.isOpen.value && figure.described.value;
    if (!shown || !shown.scene.surface?.formula) return;
    const timer = setTimeout(() => own.adopt(shown).catch(() => {}), PAUSE_MS);
    return () => clearTimeout(timer);
  });
  return own;
}
