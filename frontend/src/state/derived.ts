/** Computed values that change less often than what they are read from. */

import { computed, type ReadonlySignal, signal } from "@preact/signals";

/** Keeps its last value when another kind of scene opens, for the views that are about to close. */
export function lastKnown<Value>(read: () => Value | null | undefined): ReadonlySignal<Value> {
  let last: Value;
  return computed(() => last = read() ?? last);
}

/** Plain JSON that changes only when its contents do, so that an equal value redraws nothing. */
export function steady<Value>(read: () => Value): ReadonlySignal<Value> {
  const text = computed(() => JSON.stringify(read()));
  return computed(() => text.value && JSON.parse(text.value));
}

const PACE_MS = 200;

/** Follows `source`, but only a few times a second while `isHurried`. For what takes more than a frame to draw. */
export function trailing<Value>(
  source: ReadonlySignal<Value>,
  isHurried: ReadonlySignal<boolean>,
  watch: (react: () => void) => void,
): ReadonlySignal<Value> {
  const held = signal<{ value: Value } | null>(null);
  let timer: ReturnType<typeof setTimeout> | null = null;
  function catchUp(): void {
    timer = null;
    held.value = isHurried.peek() ? { value: source.peek() } : null;
  }
  watch(() => isHurried.value ? void (source.value, timer ??= setTimeout(catchUp, PACE_MS)) : catchUp());
  return computed(() => (held.value ?? source).value);
}
