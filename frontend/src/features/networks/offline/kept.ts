/** Results that jobs share, within a budget of memory. The least recently used go first. */

const BUDGET = 200 * 2 ** 20;
/** What a result counts for besides its arrays. */
const OVERHEAD = 2 ** 16;

const entries = new Map<string, { value: unknown; bytes: number }>();
let total = 0;

function bytesIn(value: unknown): number {
  if (ArrayBuffer.isView(value)) return value.byteLength;
  return value instanceof Object ? Object.values(value).reduce((sum: number, part) => sum + bytesIn(part), 0) : 0;
}

/** The value that is kept under a key, which `make` gives if there is none. */
export function kept<Value>(key: unknown[], make: () => Value): Value {
  const text = JSON.stringify(key);
  let entry = entries.get(text);
  if (!entry) {
    const value = make();
    entry = { value, bytes: OVERHEAD + bytesIn(value) };
    total += entry.bytes;
  }
  entries.delete(text);
  for (const [oldest, { bytes }] of entries) {
    if (total <= BUDGET) break;
    entries.delete(oldest);
    total -= bytes;
  }
  entries.set(text, entry);
  return entry.value as Value;
}
