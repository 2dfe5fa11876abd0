/** Safari throws after 100 changes of the address in 30 seconds, which a held key reaches. This allows 90. */
const [BURST, REFILL_MS, GAP_MS] = [30, 500, 80];

/** Gives a function that has `write` called at once if the ration allows, and otherwise as soon as it does. */
export function rationed(write: () => void, now = () => performance.now(), later = setTimeout): () => void {
  let [spentUntil, last, isDue] = [-Infinity, -Infinity, false];
  return function request(): void {
    if (isDue) return;
    const wait = Math.max(last + GAP_MS, spentUntil - (BURST - 1) * REFILL_MS) - now();
    isDue = wait > 0;
    if (isDue) return void later(() => (isDue = false, request()), wait);
    [last, spentUntil] = [now(), Math.max(spentUntil, now()) + REFILL_MS];
    write();
  };
}
