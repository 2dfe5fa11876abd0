"""The lessons, and their pictures in the gallery. Their text is HTML, with TeX in the elements of class `math`."""

import json
from threading import Lock
from typing import Any, Literal

from cachetools import LRUCache
from typing_extensions import TypedDict

from talweg.core.stream import SLOW, Stream, Work
from talweg.jobs.catalogue import Thumbnail, thumbnail
from talweg.jobs.declaration import job
from talweg.lessons.chart import chart_sketch
from talweg.lessons.lesson import Lesson
from talweg.lessons.shelf import reading
from talweg.problems import resolve
from talweg.problems.plane import Sketch, Stroke
from talweg.scene import Scene, validated

_sketches: LRUCache[str, Sketch] = LRUCache(maxsize=128)
_lock = Lock()


class StepText(TypedDict):
    heading: str
    question: str
    explanation: str
    scene: Any


class LessonText(TypedDict):
    id: str
    number: int | None
    # Plain text.
    title: str
    language: str
    heading: str
    summary: str
    closing_heading: str
    closing: str
    steps: list[StepText]


class Shelf(TypedDict):
    type: Literal["shelf"]
    lessons: list[LessonText]
    # One for each file that could not be read.
    problems: list[str]


class LessonPicture(TypedDict):
    type: Literal["picture"]
    lesson: str
    ground: Thumbnail | None
    strokes: list[Stroke]
    # A `data:` address.
    image: str | None


def lesson_text(lesson: Lesson) -> LessonText:
    return LessonText(
        id=lesson.id,
        number=lesson.number,
        title=lesson.title,
        language=lesson.language,
        heading=lesson.heading,
        summary=lesson.summary,
        closing_heading=lesson.closing_heading,
        closing=lesson.closing,
        steps=[
            StepText(heading=step.heading, question=step.question, explanation=step.explanation, scene=step.scene)
            for step in lesson.steps
        ],
    )


def lesson_picture(lesson: Lesson) -> Work[LessonPicture]:
    cover = lesson.cover
    if cover.image:
        return LessonPicture(type="picture", lesson=lesson.id, ground=None, strokes=[], image=cover.image)
    key = json.dumps([draft := lesson.steps[cover.step].scene, cover.is_chart])
    with _lock:
        sketch = _sketches.get(key)
    if sketch is None:
        yield SLOW
        problem = yield from resolve(validated(Scene, draft))
        sketch = yield from (chart_sketch(problem) if cover.is_chart else problem.sketch())
        with _lock:
            _sketches[key] = sketch
    ground = None if sketch.ground is None else thumbnail("", sketch.ground)
    return LessonPicture(type="picture", lesson=lesson.id, ground=ground, strokes=sketch.strokes, image=None)


@job("lessons", "long")
def lessons() -> Stream[Shelf]:
    found, problems = yield from reading()
    yield Shelf(type="shelf", lessons=list(map(lesson_text, found)), problems=problems)


@job("lesson_pictures", "long")
def lesson_pictures() -> Stream[LessonPicture]:
    # Curves take training, so they come last.
    for lesson in sorted((yield from reading())[0], key=lambda lesson: lesson.cover.is_chart):
        yield (yield from lesson_picture(lesson))
