/** Where the reader is among the lessons, and how an address says so. */

/** The gallery has no `lesson`. Steps count from 1. */
export interface Place {
  lesson: string | null;
  step: number;
}

export const GALLERY: Place = { lesson: null, step: 1 };

export const fragmentOf = ({ lesson, step }: Place): string =>
  lesson === null ? "#lessons" : `#${new URLSearchParams({ lesson, step: String(step) })}`;

export function placeOf(fragment: string): Place | null {
  const given = new URLSearchParams(fragment.slice(1));
  if (!given.has("lesson") && !given.has("lessons")) return null;
  return { lesson: given.get("lesson"), step: Math.max(1, parseInt(given.get("step") ?? "") || 1) };
}
