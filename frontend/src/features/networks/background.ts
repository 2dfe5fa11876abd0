/** A network's jobs in an exported page. */

import type { Answers, LiveJob, Message, Programs } from "../../engine/offline/live.ts";
import type { DiagramAsk, FramesLayout, PathPart, Scene } from "../../generated.ts";
import { landscape, line } from "./offline/landscape.ts";
import { Network } from "./offline/network.ts";
import { started, trained } from "./offline/plane.ts";
import { overFrames, type Training } from "./offline/training.ts";

/** Runs take turns. */
function* training(from: Programs, scene: Scene): Answers {
  const network = new Network(from, scene);
  const running: { run: number; own: Training; offset: number }[] = [];
  for (const run of scene.runs.keys()) running.push({ run, own: yield* started(network, scene.runs[run]), offset: 0 });
  while (running.length) {
    const { run, own, offset } = running.shift()!;
    own.advance();
    const { ending, rows } = own;
    const optional = Object.entries(network.layout.optional_series);
    const unwanted = optional.flatMap(([toggle, names]) => scene.runs[run][toggle] ? [] : names);
    const wanted = Object.entries(own.series).filter(([name]) => !unwanted.includes(name));
    const series = Object.fromEntries(wanted.map(([name, values]) => [name, values.slice(offset, rows)]));
    const part: PathPart = { type: "path", run, offset, series, ending };
    if (ending || rows > offset) yield part;
    if (!ending) running.push({ run, own, offset: rows });
    yield "pause";
  }
}

/** Any job that sends a view of each run's checkpoints. It may be asked for only some runs, or one step's frame. */
function* frames(from: Programs, scene: Scene, ask: Partial<DiagramAsk> | undefined, job: string): Answers {
  const network = new Network(from, scene);
  if (from.layout<FramesLayout>(job).has_first) yield network.call<Message>(`${job}.first`, { data: network.data });
  for (const run of ask?.runs ?? scene.runs.keys()) {
    const own = yield* trained(network, scene.runs[run]);
    const view = (row: number) => network.call<Message>(`${job}.${own.kind.view}`, { run: own.frame(row) });
    const rows = network.call<Float64Array>(`${job}.frames`, { frames: own.rows });
    const wanted = typeof ask?.step === "number"
      ? rows.filter((row) => own.begun.stops[row] <= ask.step!).slice(-1)
      : rows;
    const message = { ...yield* overFrames(wanted, view), run };
    yield message;
  }
}

export const handlers: Record<string, LiveJob> = { training, frames, landscape, line };
