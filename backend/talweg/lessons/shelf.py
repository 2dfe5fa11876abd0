"""The lessons on offer: Talweg's own, and those in the folders that the local user adds."""

import math
import os
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from talweg.core.errors import SceneError, unknown
from talweg.core.stream import SLOW, Work, finish
from talweg.lessons.lesson import Lesson, LessonError
from talweg.lessons.reader import identity, read_lesson

# Of two lessons with one id, that in the earlier folder is used.
_folders = [Path(__file__).parent / "files"]


def add_lessons(folder: Path) -> None:
    _folders.insert(0, folder.resolve())


def _is_lesson(file: Path) -> bool:
    # Editors and macOS leave hidden files beside the real ones.
    return file.suffix.lower() == ".md" and not file.name.startswith(".") and file.stem.lower() != "readme"


def _files(folders: Sequence[Path] = ()) -> list[Path]:
    """In the order of their numbers."""
    files: list[Path] = []
    for folder in folders or _folders:
        taken = {identity(file)[1] for file in files}
        files += [file for file in sorted(folder.glob("*")) if _is_lesson(file) and identity(file)[1] not in taken]
    return sorted(files, key=lambda file: math.inf if (number := identity(file)[0]) is None else number)


def reading(*folders: Path) -> Work[tuple[list[Lesson], list[str]]]:
    lessons: dict[str, Lesson] = {}
    problems = []
    for file in _files(folders):
        yield SLOW
        try:
            lesson = read_lesson(file)
            # A site has a file for each id, and some disks take no notice of case.
            first = lessons.setdefault(lesson.id.casefold(), lesson)
            if first is not lesson:
                raise LessonError(file, 1, f"{first.file.name} has the same id. Rename one of them.")
        except LessonError as error:
            problems.append(str(error))
    return list(lessons.values()), problems


def shelf(*folders: Path) -> tuple[list[Lesson], list[str]]:
    """The lessons as their files stand now, and a message for each broken file. With `folders`, theirs alone."""
    return finish(reading(*folders))


def lesson_ids() -> list[str]:
    return [identity(file)[1] for file in _files()]


def find_lesson(name: str) -> Lesson:
    """By its id, or the path of its file. Never for input from the network: it opens files."""
    if name.lower().endswith(".md"):
        return read_lesson(Path(name).expanduser())
    for file in _files():
        if identity(file)[1] == name:
            return read_lesson(file)
    raise SceneError("lesson", unknown("lesson", name, lesson_ids()))


def named_lessons(name: str) -> tuple[list[Lesson], list[str]] | None:
    """What a command's argument names, as `shelf` gives it: `all`, a folder, a file or an id. None for a scene."""
    if name == "all":
        return shelf()
    # Unlike Path's methods, these take a scene's JSON, however long.
    path = os.path.expanduser(name)
    if name.lower().endswith(".md") or (not os.path.isfile(path) and name in lesson_ids()):
        return [find_lesson(name)], []
    if os.path.isdir(path):
        return shelf(Path(path))
    if not os.path.exists(path) and "." not in name and get_close_matches(name[:50], lesson_ids()):
        raise SceneError("lesson", unknown("lesson", name, lesson_ids()))
    return None
