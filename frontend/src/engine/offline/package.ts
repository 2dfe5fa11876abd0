/** What an exported page carries for one scene. `talweg/export/package.py` writes it. */

import { strToU8, unzlibSync } from "fflate";
import type { Description, Recording, ScenePackage } from "../../generated.ts";
import { decodeFrame } from "../wire.ts";

/** A JAX function, translated. Its arguments and results are flat, in row order. */
export type Program = (...inputs: Float64Array[]) => Float64Array[];

/** As a script element, because a host page may allow those and forbid `eval`. */
function evaluated(source: string): Program {
  const script: HTMLScriptElement & { result?: Program } = document.createElement("script");
  script.textContent = `document.currentScript.result = ${source}`;
  document.head.appendChild(script).remove();
  return script.result!;
}

export const unpacked = <Contents>(packed: string): Contents =>
  [...decodeFrame(unzlibSync(strToU8(atob(packed), true)))][0] as Contents;

export class Package {
  #packed: string;
  #contents?: ScenePackage;
  #programs = new Map<string, Program>();

  constructor(packed: string) {
    this.#packed = packed;
  }

  get #opened(): ScenePackage {
    return this.#contents ??= unpacked<ScenePackage>(this.#packed);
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

  isLive(job: string): boolean {
    return job in this.#opened.live;
  }

  /** What the Python side gave along with a live job. */
  layout<Layout>(job: string): Layout {
    return this.#opened.live[job] as Layout;
  }

  recordings(job: string): Recording[] {
    return this.#opened.recordings[job] ?? [];
  }

  program(name: string): Program {
    if (!this.#programs.has(name)) this.#programs.set(name, evaluated(this.#opened.programs[name]));
    return this.#programs.get(name)!;
  }
}

/** In the page's order. */
export const packages = [...document.querySelectorAll('script[type="application/x-talweg"]')]
  .map((script) => new Package(script.textContent!));
