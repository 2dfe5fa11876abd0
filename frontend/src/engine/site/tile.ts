/** Takes a tile of a map's runs to their ends, by the programs of `talweg/problems/surface/kernel.py`. */

import { withData } from "../offline/surface.ts";
import { type Carried, programsOf } from "../offline/worker.ts";

export interface Tile {
  carried: Carried;
  program: string;
  /** The scene's numbers, what is varied, the count of runs, and the draws. */
  given: Float64Array[];
}

/** Each run's x, y, loss, steps and status. */
export function endsOf({ carried, program, given: [numbers, varied, count, draws] }: Tile): Float64Array[] {
  const from = programsOf(carried);
  const whole = withData(from, numbers);
  const [summaries] = from.program(program)(whole, varied, count, draws);
  return from.program("endings")(whole, summaries, count);
}
