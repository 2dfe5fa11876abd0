/** Reading and changing scenes as plain JSON. */

export const hasKeys = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

/** `base` with a change laid over it: objects key by key, and lists of objects entry by entry. */
export function merged(base: unknown, change: unknown): unknown {
  if (!hasKeys(base) || !hasKeys(change) || Array.isArray(base) !== Array.isArray(change)) return change;
  if (Array.isArray(base) && !(hasKeys(base[0]) && !Array.isArray(base[0]))) return change;
  const changed = Object.entries(change).map(([key, value]) => [key, merged(base[key], value)]);
  const whole = Object.fromEntries([...Object.entries(base), ...changed]);
  return Array.isArray(base) ? Object.values(whole) : whole;
}

/** The value at a path such as "surface.params.a". */
export const valueAtPath = (whole: unknown, path: string): unknown =>
  path.split(".").reduce((part, key) => (part as Record<string, unknown> | null)?.[key], whole);

export const sameJson = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);
