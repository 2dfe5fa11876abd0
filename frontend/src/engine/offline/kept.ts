/** Results that jobs share, within a budget of memory. The least recently used go first. */

/** What a result counts for besides its arrays. */
const OVERHEAD = 2 ** 16;

function bytesIn(value: unknown): number {
  if (ArrayBuffer.isView(value)) return value.byteLength;
  return value instanceof Object ? Object.values(value).reduce((sum: number, part) => sum + bytesIn(part), 0) : 0;
}

/** Gives a function for the value that is kept under a key, which `make` gives if there is none. */
export function keeper(megabytes: number) {
  const entries = new Map<string, { value: unknown; bytes: number }>();
  let total = 0;
  return <Value>(key: unknown[], make: () => Value): Value => {
    const text = JSON.stringify(key);
    let entry = entries.get(text);
    if (!entry) {
      const value = make();
      entry = { value, bytes: OVERHEAD + bytesIn(value) };
      total += entry.bytes;
    }
    entries.delete(text);
    for (const [oldest, { bytes }] of entries) {
      if (total <= megabytes * 2 ** 20) break;
      entries.delete(oldest);
      total -= bytes;
    }
    entries.set(text, entry);
    return entry.value as Value;
  };
}
