/** The lessons on offer, and the one that is being read. They belong to the app's own figure. */

import { computed, signal } from "@preact/signals";
import type { LessonPicture, LessonsPackage, Shelf } from "../../generated.ts";
import { addressOf } from "../../state/address.ts";
import { perFigure } from "../../state/context.ts";
import { type Job, simpleJob } from "../../state/requests.ts";
import { fragmentOf, type Place, placeOf } from "./place.ts";

const PICTURES: Job<LessonPicture, LessonPicture[]> = {
  name: "lesson_pictures",
  reader: () => (picture, shown) => [...shown ?? [], picture],
};

export const shelfOf = perFigure((figure) => {
  const { resource, watch } = figure;
  const { goTo, otherPage } = addressOf(figure);

  /** Null in the rest of the app. */
  const place = computed(() => placeOf(otherPage.value ?? ""));
  /** What an exported page carries in place of a server's answers. */
  const carried = signal<LessonsPackage | null>(null);

  /** Lesson files are read afresh on each visit, since their author may be editing them. */
  const visits = signal(0);
  const isReading = computed(() => place.value !== null);
  watch(() => void (isReading.value || (visits.value = visits.peek() + 1)));

  const served = resource(simpleJob<Shelf>("lessons"), () =>
    isReading.value && { subject: `visit ${visits.value}` }).answer;
  const shelf = computed(() => carried.value?.shelf ?? served.value);

  const wanted = computed(() => place.value?.lesson);
  const lesson = computed(() => shelf.value?.lessons.find(({ id }) => id === wanted.value));
  /** From 1, and never past the lesson's last. */
  const stepNumber = computed(() => Math.min(place.value?.step ?? 1, lesson.value?.steps.length ?? 1));
  const step = computed(() => lesson.value?.steps[stepNumber.value - 1]);
  const nextLesson = computed(() => shelf.value?.lessons[shelf.value.lessons.indexOf(lesson.value!) + 1]);

  const drawn = resource(PICTURES, () => !!shelf.value && !lesson.value && { subject: `visit ${visits.value}` }).answer;
  const pictures = computed(() => carried.value?.pictures ?? drawn.value ?? []);

  /** In an exported site, the page that holds another lesson or the gallery. */
  function addressElsewhere(to: Place): string | undefined {
    const page = Object.entries(carried.value?.elsewhere ?? {}).find(([lesson]) => lesson === (to.lesson ?? ""))?.[1];
    return page && to.step > 1 ? page + fragmentOf(to) : page;
  }

  function go(to: Place): void {
    const address = addressElsewhere(to);
    if (address) location.assign(address);
    // Back skips over a lesson's steps.
    else goTo(fragmentOf(to), place.peek()?.lesson !== to.lesson);
  }

  const goToStep = (step: number): void => go({ lesson: lesson.peek()!.id, step });
  return { addressElsewhere, carried, go, goToStep, lesson, nextLesson, pictures, place, shelf, step, stepNumber };
});
