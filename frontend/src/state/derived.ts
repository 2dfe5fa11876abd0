/** Computed values that change less often than what they are read from. */

import { computed, type ReadonlySignal } from "@preact/signals";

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
