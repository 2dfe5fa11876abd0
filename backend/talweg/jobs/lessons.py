"""Jobs of the Lessons tab."""

from typing import Any

from talweg.jobs import Job
from talweg.lessons.shelf import reading
from talweg.lessons.thumbnails import picture
from talweg.messages.lessons import Shelf
from talweg.core.stream import Stream


def _lessons(scene: Any, ask: Any) -> Stream:
    lessons, problems = yield from reading()
    yield Shelf(type="shelf", lessons=[lesson.text() for lesson in lessons], problems=problems)


def _pictures(scene: Any, ask: Any) -> Stream:
    lessons, _ = yield from reading()
    for lesson in lessons:
        yield (yield from picture(lesson))


JOBS: dict[str, Job] = {"lessons": _lessons, "lesson_pictures": _pictures}
