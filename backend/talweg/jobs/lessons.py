"""The lessons, and their pictures in the gallery. Their text is HTML, with TeX in the elements of class `math`."""

import json
from threading import Lock
from typing import Any, Literal

from cachetools import LRUCache
from typing_extensions import TypedDict

from talweg.core.stream import SLOW, Stream, Work
from talweg.jobs.catalogue import Thumbnail, thumbnail
from talweg.jobs.declaration import job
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
    heading: str
    summary: str
    sources: str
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


def lesson_text(lesson: Lesson) -> LessonText:
    return LessonText(
        id=lesson.id,
        number=lesson.number,
        title=lesson.title,
        heading=lesson.heading,
        summary=lesson.summary,
        sources=lesson.sources,
        steps=[
            StepText(heading=step.heading, question=step.question, explanation=step.explanation, scene=step.scene)
            for step in lesson.steps
        ],
    )


def lesson_picture(lesson: Lesson) -> Work[LessonPicture]:
    """Of its first scene."""
    key = json.dumps(draft := lesson.steps[0].scene)
    with _lock:
        sketch = _sketches.get(key)
    if sketch is None:
        yield SLOW
        sketch = yield from (yield from resolve(validated(Scene, draft))).sketch()
        with _lock:
            _sketches[key] = sketch
    ground = None if sketch.ground is None else thumbnail("", sketch.ground)
    return LessonPicture(type="picture", lesson=lesson.id, ground=ground, strokes=sketch.strokes)


@job("lessons", "long")
def lessons() -> Stream[Shelf]:
    found, problems = yield from reading()
    yield Shelf(type="shelf", lessons=list(map(lesson_text, found)), problems=problems)


@job("lesson_pictures", "long")
def lesson_pictures() -> Stream[LessonPicture]:
    for lesson in (yield from reading())[0]:
        yield (yield from lesson_picture(lesson))
