/** Trains a run from checkpoint to checkpoint. Jobs that need the same run share one training. */

import { pythonRecording } from "../../../engine/offline/inPython.ts";
import { Refusal, type Work } from "../../../engine/offline/live.ts";
import type { Ending, PathPart, PythonRecording, Run, RunKind } from "../../../generated.ts";
import { kept } from "./kept.ts";
import { joined, type Network, type Opaque, type Start } from "./network.ts";

interface Begun {
  plan: { numbers: Record<string, number>; seed: number; starts: Float64Array };
  refusals: { holds: boolean; field: string; remedy: string }[];
  given: Opaque;
  carry: Opaque;
  draws: Opaque;
  /** The step of each checkpoint, and the numbers in one's row of the table and in its weights. */
  stops: Float64Array;
  row_size: number;
  checkpoint_size: number;
}

interface Stepped {
  carry: Opaque;
  measured: Float64Array;
  checkpoint: Float64Array;
  finite: boolean;
}

interface Judged {
  /** Negative while it goes on, and if it never came to rest. */
  status: number;
  settled: number;
  rows: number;
  /** For each checkpoint, the one whose weights it holds. */
  source: Float64Array;
  series: PathPart["series"];
}

/** How long it trains before it is judged. */
const STRETCH_MS = 10;

export class Training {
  ending: Ending | null = null;
  /** How many checkpoints are final. */
  rows = 0;
  series: PathPart["series"] = {};
  readonly table: Float64Array;
  readonly checkpoints: Float64Array;
  readonly finite: Float64Array;
  #network: Network;
  #carry: Opaque;
  #judged!: Judged;
  /** The table as it is shown, once a view has asked for it. */
  #reported?: Float64Array;
  #done = 0;

  constructor(network: Network, readonly key: unknown[], readonly kind: RunKind, readonly begun: Begun) {
    const { length } = begun.stops;
    [this.#network, this.#carry] = [network, begun.carry];
    this.table = new Float64Array(length * begun.row_size);
    this.checkpoints = new Float64Array(length * begun.checkpoint_size);
    this.finite = new Float64Array(length);
  }

  /** Take a recording's checkpoints for its own. */
  replay({ series, ending, arrays }: PythonRecording): this {
    const rows = series.step.length;
    this.begun.stops.set(series.step);
    this.checkpoints.set(arrays.checkpoints);
    const source = Float64Array.from(arrays.taken_at, (step) => series.step.indexOf(step));
    [this.rows, this.series, this.ending, this.#reported] = [rows, series, ending, Float64Array.from(arrays.table)];
    this.#judged = { status: 0, settled: 0, rows, source, series };
    return this;
  }

  /** Train for a moment, unless it has ended. */
  advance(): void {
    if (this.ending) return;
    const [{ plan, stops }, began] = [this.begun, performance.now()];
    let frames = this.rows;
    do frames += this.#toward(frames); while (
      frames < 2 || (frames < stops.length && performance.now() - began < STRETCH_MS)
    );
    if (frames === this.rows) return;
    const run = { plan, steps: stops, table: this.table, checkpoints: this.checkpoints };
    const judged = this.#network.call<Judged>(`judge.${this.kind.view}`, { run, finite: this.finite, frames });
    const { status, settled, rows } = this.#judged = judged;
    [this.rows, this.series, this.#reported] = [rows, judged.series, undefined];
    if (status < 0) return;
    const name = this.#network.layout.statuses[status];
    this.ending = { status: name, steps: stops[rows - 1], settled: settled < 0 ? null : settled, beyond: null };
  }

  *complete(): Work<this> {
    while (this.advance(), !this.ending) yield "pause";
    return this;
  }

  /** One checkpoint, as a view's program takes it. */
  frame(row: number) {
    const [{ plan, stops, row_size, checkpoint_size }, { source }] = [this.begun, this.#judged];
    const given = { ...this.#judged, table: this.table, frames: source.length };
    const table = this.#reported ??= this.#network.call<Float64Array>(`table.${this.kind.view}`, given);
    const nth = (array: Float64Array, place: number, size = 1) => array.subarray(place * size, (place + 1) * size);
    return {
      plan,
      steps: nth(stops, row),
      taken_at: nth(stops, source[row]),
      table: nth(table, row, row_size),
      checkpoints: nth(this.checkpoints, source[row], checkpoint_size),
    };
  }

  weights(row = this.rows - 1): Float64Array {
    const first = this.#judged.source[row] * this.begun.checkpoint_size;
    return this.checkpoints.subarray(first, first + this.begun.plan.starts.length / this.kind.members);
  }

  /** The weights at every checkpoint. */
  get path(): Float64Array {
    return joined(Array.from({ length: this.rows }, (_, row) => this.weights(row)));
  }

  /** Train up to a checkpoint, or to the end of a block of batches before it. Gives 1 if it got there. */
  #toward(row: number): number {
    const [network, { plan: { numbers, seed }, given, draws, stops }] = [this.#network, this.begun];
    const [rows, batch, done] = [numbers.own_rows, numbers.batch_size, this.#done];
    const { members } = this.kind;
    const ofMember = (member: number, part: number) =>
      network.call<Int32Array>("batches", { seed: (seed + member) >>> 0, rows, batch, part });
    const blockOf = (part: number) =>
      kept(
        ["batches", seed, members, rows, batch, part],
        () => joined(Array.from({ length: members }, (_, member) => ofMember(member, part))),
      );
    const length = blockOf(0).length / batch / members;
    const part = Math.floor(done / length);
    const stop = this.#done = Math.min(stops[row], (part + 1) * length);
    const stepped = network.call<Stepped>(`step.${this.kind.step}`, {
      ...{ given, draws, carry: this.#carry, done, stop },
      ...{ block: blockOf(part), steps: numbers.steps, batch, length },
    });
    this.#carry = stepped.carry;
    if (stop < stops[row]) return 0;
    this.table.set(stepped.measured, row * stepped.measured.length);
    this.checkpoints.set(stepped.checkpoint, row * stepped.checkpoint.length);
    this.finite[row] = +stepped.finite;
    return 1;
  }
}

export function trainingOf(network: Network, run: Run, start: Start): Training {
  const [{ seed, batch_size, noise, runs }, index] = [network.scene, network.kindOf(run)];
  const recording = (!start.isDragged && pythonRecording(network.from, { ...run, undragged: true })) ||
    pythonRecording(network.from, run);
  // A plan of this many steps has room for any recording's checkpoints.
  const steps = recording ? Math.max(recording.ending.steps, 1) : network.scene.steps;
  const kind = network.layout.kinds[index];
  const options = Object.fromEntries(kind.options.map(({ name, choices }) => [
    name,
    choices.length ? choices.indexOf(run[name] as string) : Number(run[name]),
  ]));
  const key = ["training", start.key, index, Object.values(options), steps, batch_size, noise];
  return kept(key, () => {
    const scale = network.spec.init_scale;
    const starts = kept(
      ["starts", network.key, kind.starts, scale, options.seed, options.pretrain_steps],
      () => network.call<Opaque>(`starts.${kind.starts}`, { seed, scale, options }),
    );
    const given = { data: network.data, start: start.weights, starts, options, steps, seed, batch_size, noise };
    const begun = network.call<Begun>(`plan.${index}`, given);
    const refusal = begun.refusals.find(({ holds }) => holds);
    if (refusal) throw new Refusal(`runs[${runs.indexOf(run)}].${refusal.field}`, refusal.remedy);
    const training = new Training(network, key, kind, begun);
    return recording ? training.replay(recording) : training;
  });
}

/** One message from a program's message for each of the checkpoints: its arrays are joined. */
export function* overFrames<Message extends object>(
  rows: Iterable<number>,
  frame: (row: number) => Message,
): Work<Message> {
  const parts: Record<string, unknown>[] = [];
  for (const row of rows) {
    parts.push(frame(row) as Record<string, unknown>);
    yield "pause";
  }
  const whole = Object.entries(parts[0]).map(([name, first]) => [
    name,
    ArrayBuffer.isView(first) ? joined(parts.map((part) => part[name] as Float64Array)) : first,
  ]);
  return Object.fromEntries(whole);
}
