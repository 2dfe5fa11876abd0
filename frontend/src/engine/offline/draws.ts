/**
 * The random numbers of `talweg.surface.inputs.draws`, so that any seed and any number of steps stay live.
 * They are NumPy's frozen `RandomState` stream: Matsumoto and Nishimura's MT19937, and Marsaglia's polar method.
 */

const WORDS = 624;
const MAX_KEPT = 128;

function seeded(key: number[]): Uint32Array {
  const state = new Uint32Array(WORDS);
  const mixed = (at: number, factor: number) => Math.imul(state[at - 1] ^ (state[at - 1] >>> 30), factor);
  state[0] = 19650218;
  for (let at = 1; at < WORDS; at++) state[at] = mixed(at, 1812433253) + at;
  for (let turn = 0; turn < 2 * WORDS - 1; turn++) {
    const [at, place] = [turn % (WORDS - 1) + 1, turn % key.length];
    state[at] = turn < WORDS
      ? (state[at] ^ mixed(at, 1664525)) + key[place] + place
      : (state[at] ^ mixed(at, 1566083941)) - at;
    if (at === WORDS - 1) state[0] = state[at];
  }
  state[0] = 0x80000000;
  return state;
}

function uniforms(key: number[]): () => number {
  const state = seeded(key);
  let at = 0;
  function word(): number {
    const joined = (state[at] & 0x80000000) | (state[(at + 1) % WORDS] & 0x7fffffff);
    let bits = state[at] = state[(at + 397) % WORDS] ^ (joined >>> 1) ^ (joined & 1 ? 0x9908b0df : 0);
    at = (at + 1) % WORDS;
    bits ^= bits >>> 11;
    bits ^= (bits << 7) & 0x9d2c5680;
    bits ^= (bits << 15) & 0xefc60000;
    return (bits ^ (bits >>> 18)) >>> 0;
  }
  return () => ((word() >>> 5) * 2 ** 26 + (word() >>> 6)) / 2 ** 53;
}

function normalPair(uniform: () => number): [number, number] {
  const [x, y] = [2 * uniform() - 1, 2 * uniform() - 1];
  const square = x * x + y * y;
  if (square >= 1 || square === 0) return normalPair(uniform);
  const factor = Math.sqrt(-2 * Math.log(square) / square);
  return [factor * y, factor * x];
}

/** With no seed, zeros: for a run that has nothing random. */
function drawn(seed: number | null, chunk: number, steps: number, rows: number, normals = 4): Float64Array {
  if (seed === null) return new Float64Array(steps * (normals + rows));
  const [uniform, width] = [uniforms([seed, chunk]), normals + rows];
  const table = new Float64Array(steps * width);
  for (let at = 0; at < steps * normals; at += 2) table.set(normalPair(uniform), at + Math.floor(at / normals) * rows);
  for (let step = 0; rows && step < steps; step++) {
    const keys = Array.from({ length: rows }, uniform);
    table.set([...keys.keys()].sort((a, b) => keys[a] - keys[b]), step * width + normals);
  }
  return table;
}

const kept = new Map<string, Float64Array>();

/** A row for each of a chunk's `steps`, on a surface whose table has `rows`. */
export function draws(...which: Parameters<typeof drawn>): Float64Array {
  const key = which.join();
  if (!kept.has(key)) kept.set(key, drawn(...which));
  if (kept.size > MAX_KEPT) kept.delete(kept.keys().next().value!);
  return kept.get(key)!;
}
