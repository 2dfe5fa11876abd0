/** Keeps what was last made of each object, for as long as the second argument stays the same. */
export function memoized<Of extends object, Made, Look = void>(make: (of: Of, look: Look) => Made) {
  const made = new WeakMap<Of, [Look, Made]>();
  return (of: Of, look: Look): Made => {
    if (!made.has(of) || made.get(of)![0] !== look) made.set(of, [look, make(of, look)]);
    return made.get(of)![1];
  };
}
