"""What a lesson file holds, once read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from talweg.core.errors import SceneError


class LessonError(SceneError):
    """A fault in a lesson file. It names the file alone, since students see it too."""

    def __init__(self, file: Path, line: int, remedy: str) -> None:
        super().__init__(f"{file.name}, line {line}", remedy)


@dataclass(frozen=True)
class Step:
    # These three are HTML.
    heading: str
    question: str
    explanation: str
    # Checked, and as short as its author wrote it.
    scene: dict[str, Any]

    @property
    def is_exercise(self) -> bool:
        return self.scene.get("goal") is not None


@dataclass(frozen=True)
class Cover:
    """A lesson's picture in the gallery: a step's scene, that step's loss curves, or an image."""

    step: int = 0
    is_chart: bool = False
    # A `data:` address.
    image: str | None = None


@dataclass(frozen=True)
class Lesson:
    file: Path
    id: str
    number: int | None
    title: str
    # Such as "ko", or empty.
    language: str
    cover: Cover
    # These four are HTML. The closing section, such as the sources, follows the last step.
    heading: str
    summary: str
    closing_heading: str
    closing: str
    steps: tuple[Step, ...]
