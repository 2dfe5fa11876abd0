/** Lessons in an exported page. `talweg/export/lessons.py` writes what it carries. */

import { packages, unpacked } from "../../engine/offline/package.ts";
import type { LessonsPackage } from "../../generated.ts";
import { addressOf } from "../../state/address.ts";
import type { Figure } from "../../state/figure.ts";
import { fragmentOf, placeOf } from "./place.ts";
import { shelfOf } from "./shelf.ts";

/** False if the page carries none. */
export function startExportedLessons(figure: Figure): boolean {
  const { addressElsewhere, carried } = shelfOf(figure);
  const { otherPage } = addressOf(figure);
  const element = document.querySelector('script[type="application/x-talweg-lessons"]');
  if (!element) return false;
  const lessons = carried.value = unpacked<LessonsPackage>(element.textContent!);
  for (const step of lessons.shelf.lessons.flatMap((lesson) => lesson.steps)) {
    const own = packages[step.scene as number];
    // A package is unpacked when its step is reached.
    Object.defineProperty(step, "scene", { get: () => own.description.scene });
  }
  function visit(): void {
    const at = placeOf(location.hash) ?? { lesson: lessons.opens, step: 1 };
    const address = addressElsewhere(at);
    if (address) location.replace(address);
    else otherPage.value = fragmentOf(at);
  }
  addEventListener("hashchange", visit);
  visit();
  return true;
}
