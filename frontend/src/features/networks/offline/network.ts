/** A scene's networks, by the programs of `talweg/problems/network/offline.py`. Each takes one object and gives one. */

import type { Programs } from "../../../engine/offline/live.ts";
import type { NetworkLayout, NetworkSpec, Run, Scene } from "../../../generated.ts";
import { kept } from "./kept.ts";

/** What only programs look into. */
export type Opaque = object;
/** Weights to start from, and what tells them from others. */
export interface Start {
  key: unknown;
  weights: Float64Array;
  isDragged?: boolean;
}

const numbers = new WeakMap<Programs, number>();
let count = 0;

export class Network {
  readonly layout: NetworkLayout;
  readonly spec: NetworkSpec;
  /** What decides its data. */
  readonly key: unknown[];

  constructor(readonly from: Programs, readonly scene: Scene) {
    if (!numbers.has(from)) numbers.set(from, ++count);
    this.layout = from.layout("paths");
    this.spec = scene.network!;
    this.key = [numbers.get(from), scene.seed, this.spec.noise];
  }

  call<Result>(name: string, given: object): Result {
    return this.from.program<(given: object) => Result>(name)(given);
  }

  get data(): Opaque {
    return kept(["data", this.key], () => this.call("data", { seed: this.scene.seed, noise: this.spec.noise }));
  }

  /** The run's index among the layout's `kinds`. */
  kindOf(run: Run): number {
    return this.layout.kinds.findIndex(({ fixed }) => Object.keys(fixed).every((name) => run[name] === fixed[name]));
  }

  modelOf(run: Run): number {
    return this.layout.kinds[this.kindOf(run)].model;
  }

  /** The seed's own weights. */
  seeded(model: number): Start {
    const [{ seed }, scale] = [this.scene, this.spec.init_scale];
    const key = ["start", this.key, model, scale];
    return { key, weights: kept(key, () => this.call(`start.${model}`, { seed, scale })) };
  }
}

/** Flat arrays, one after another. */
export function joined<Flat extends Float64Array | Int32Array | Uint8Array>(parts: Flat[]): Flat {
  const whole = new (parts[0].constructor as new (length: number) => Flat)(
    parts.reduce((sum, part) => sum + part.length, 0),
  );
  parts.reduce((offset, part) => (whole.set(part, offset), offset + part.length), 0);
  return whole;
}
