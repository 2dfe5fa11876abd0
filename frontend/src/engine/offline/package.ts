/** What an exported page carries for one scene. `talweg/export/package.py` writes it. */

import { strToU8, unzlibSync } from "fflate";
import type { Description, Offer, Recording, ScenePackage } from "../../generated.ts";
import { decodeFrame } from "../wire.ts";
import type { Program, Programs } from "./live.ts";
import type { Schema } from "./schema.ts";
import type { Carried } from "./worker.ts";

/** As a script element, because a host page may allow those and forbid `eval`. */
function evaluated(source: string): Program {
  const script: HTMLScriptElement & { result?: Program } = document.createElement("script");
  script.textContent = `document.currentScript.result = ${source}`;
  document.head.appendChild(script).remove();
  return script.result!;
}

/** By their sources, since packages share some. */
const ready = new Map<string, Program>();
/** For programs that came as a script: the packages then hold names in place of their sources. */
export const provide = (name: string, program: Program): void => void ready.set(name, program);

export const inflated = <Contents>(bytes: Uint8Array): Contents => [...decodeFrame(unzlibSync(bytes))][0] as Contents;
export const unpacked = <Contents>(packed: string): Contents => inflated(strToU8(atob(packed), true));

export class Package implements Programs {
  #open: () => ScenePackage;
  #contents?: ScenePackage;
  #carried?: Carried;

  constructor(open: () => ScenePackage) {
    this.#open = open;
  }

  get #opened(): ScenePackage {
    return this.#contents ??= this.#open();
  }

  get schema(): Schema {
    return this.#opened.schema;
  }

  get offer(): Offer | null {
    return this.#opened.offer;
  }

  /** Its `scene` is the one that was exported. Opening that very object switches the engine to this package. */
  get description(): Description {
    return this.#opened.description;
  }

  /** Whether this is its very scene. Asking does not unpack it. */
  owns(draft: unknown): boolean {
    return this.#contents !== undefined && this.#contents.description.scene === draft;
  }

  get editable(): boolean {
    return this.isLive("paths");
  }

  /** A sentence, if it only replays though it could have been live. */
  get whyRecorded(): string {
    return this.#opened.why_recorded;
  }

  get carried(): Carried {
    return this.#carried ??= { programs: this.#opened.programs, live: this.#opened.live };
  }

  isLive(job: string): boolean {
    return job in this.#opened.live;
  }

  carries(job: string): boolean {
    return this.isLive(job) || this.recordings(job).length > 0;
  }

  layout<Layout>(job: string): Layout {
    return this.#opened.live[job] as Layout;
  }

  recordings(job: string): Recording[] {
    return this.#opened.recordings[job] ?? [];
  }

  program<Kind>(name: string): Kind {
    const source = this.#opened.programs[name];
    if (!ready.has(source)) ready.set(source, evaluated(source));
    return ready.get(source) as Kind;
  }
}

/** In the page's order. */
export const packages = [...document.querySelectorAll('script[type="application/x-talweg"]')]
  .map((script) => new Package(() => unpacked(script.textContent!)));
