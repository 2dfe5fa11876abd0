/** Lessons: a question, a scene and an explanation, step by step. */

import type { Feature } from "../../workbench/feature.ts";
import { Lessons } from "./LessonPage.tsx";
import "./lessons.css";
import { fragmentOf, GALLERY, placeOf } from "./place.ts";
import { teachingOf } from "./teaching.ts";

export const lessons: Feature = {
  page: {
    title: "Lessons",
    home: fragmentOf(GALLERY),
    owns: (fragment) => placeOf(fragment) !== null,
    Page: Lessons,
    front: (figure) => {
      const { staged } = teachingOf(figure);
      return staged.value?.figure ?? null;
    },
  },
};
