"""Lessons and their thumbnails. Their text is HTML that the reader made, with TeX in the elements of class `math`."""

from typing import Any, Literal

from typing_extensions import TypedDict

from talweg.core.arrays import Floats
from talweg.messages.core import Thumbnail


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


class Stroke(TypedDict):
    """A path, or the points of one class. x and y run from 0 to 1, and y points up."""

    kind: Literal["line", "dots"]
    color: int
    x: Floats
    y: Floats


class LessonPicture(TypedDict):
    type: Literal["picture"]
    lesson: str
    ground: Thumbnail | None
    strokes: list[Stroke]


class LessonsPackage(TypedDict):
    """What an exported page carries besides its scenes. A step's `scene` is the index of its package."""

    shelf: Shelf
    pictures: list[LessonPicture]
    # Where the page opens: a lesson's id, or the gallery.
    opens: str | None
    # In a site, the address of each lesson that is on another page. The gallery's is under "".
    elsewhere: dict[str, str]
