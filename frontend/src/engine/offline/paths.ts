/** The runs' paths in an exported page. */

import type { Ending, PathPart, PythonRecording, Scene } from "../../generated.ts";
import { isRecorded } from "../../runLabels.ts";
import { pythonRecording } from "./inPython.ts";
import type { Answers, Programs } from "./live.ts";
import { replayed } from "./recorded.ts";
import { chunkDraws, layoutOf, programKey, runNumbers } from "./surface.ts";
import { pointKeeper } from "./trajectory.ts";

/** The rows in a long run's first part, and in each later one. */
const [FIRST_ROWS, LATER_ROWS] = [1024, 8192];

function endingOf(from: Programs, { points, status, settled, beyond_x, beyond_y }: Record<string, number>): Ending {
  return {
    status: layoutOf(from).statuses[status] as Ending["status"],
    steps: points - 1,
    settled: Number.isNaN(settled) ? null : settled,
    beyond: Number.isFinite(beyond_x + beyond_y) ? [beyond_x, beyond_y] : null,
  };
}

/** From each of the points, which lie one after another. */
const distancesTo = (target: number[], points: Float64Array): number[] =>
  Array.from(
    { length: points.length / target.length },
    (_, row) => Math.sqrt(target.reduce((sum, at, axis) => sum + (points[row * target.length + axis] - at) ** 2, 0)),
  );

/** Its points are as they were. On a surface or a curve, their losses are those of the function as it is now. */
function fromPython(from: Programs, scene: Scene, index: number, { series, ending }: PythonRecording): PathPart {
  const own = Object.fromEntries(Object.entries(series).map(([name, rows]) => [name, rows.slice(0, scene.steps + 1)]));
  if (own.x) {
    const path = Array.from(own.x, (x, row) => own.y ? [x, own.y[row]] : [x]);
    Object.assign(own, replayed(from, { ...scene, runs: [{ ...scene.runs[index], path }] }, 0).series);
  }
  const cutShort = { status: "recorded", steps: scene.steps, settled: null, beyond: null } as const;
  return { type: "path", run: index, offset: 0, series: own, ending: scene.steps < ending.steps ? cutShort : ending };
}

/** `keep` is given each chunk's points, if it has any. By default some are kept for the views of many dimensions. */
export function* pathParts(
  from: Programs,
  scene: Scene,
  index: number,
  keep?: ReturnType<typeof pointKeeper>,
): Generator<PathPart> {
  const { paths, chunk: length, verdict: fields, optional_series } = layoutOf(from);
  const run = scene.runs[index];
  if (isRecorded(run)) return yield replayed(from, scene, index);
  const recording = pythonRecording(from, run);
  if (recording) return yield fromPython(from, scene, index, recording);
  const { program, series: names, carry_size } = paths[programKey(from, run)];
  const unwanted = Object.entries(optional_series).flatMap(([toggle, series]) => run[toggle] ? [] : series);
  const numbers = runNumbers(from, scene, index);
  let carry: Float64Array = new Float64Array(carry_size);
  let blocks: Float64Array[] = [];
  let distances: number[] = [];
  for (let chunk = 0, offset = 0;; chunk++) {
    const [rows, next, summary, points] = from.program(program)(numbers, carry, chunkDraws(from, scene, index, chunk));
    const [judged] = from.program("judge")(summary);
    const verdict = Object.fromEntries(fields.map((name, place) => [name, judged[place]]));
    carry = next;
    blocks.push(rows);
    const ending = verdict.finished ? endingOf(from, verdict) : null;
    if (points && scene.start.length > 1) keep ??= pointKeeper(from, scene, index);
    if (points) keep?.(points, chunk * length, ending);
    if (points && scene.goal?.minimum) distances = distances.concat(distancesTo(scene.goal.minimum, points));
    if (!ending && verdict.points - offset < (offset ? LATER_ROWS : FIRST_ROWS)) continue;
    const series: PathPart["series"] = {};
    names.forEach((name, row) => {
      if (unwanted.includes(name)) return;
      const values = new Float64Array(blocks.length * length);
      blocks.forEach((block, at) => values.set(block.subarray(row * length, (row + 1) * length), at * length));
      series[name] = values.subarray(0, verdict.points - offset);
    });
    if (distances.length) series.distance = Float64Array.from(distances.splice(0).slice(0, verdict.points - offset));
    yield { type: "path", run: index, offset, series, ending };
    if (ending) return;
    [blocks, offset] = [[], verdict.points];
  }
}

/** Runs take turns. Each gets its first part in before a newer request can take over. */
export function* livePaths(from: Programs, scene: Scene): Answers {
  const running = scene.runs.map((_, index) => pathParts(from, scene, index));
  for (let turn = 1; running.length; turn++) {
    const run = running.shift()!;
    const part: PathPart = run.next().value;
    yield part;
    if (!part.ending) running.push(run);
    if (turn >= scene.runs.length && running.length) yield "pause";
  }
}
