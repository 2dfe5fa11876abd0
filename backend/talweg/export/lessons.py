"""Lessons as one offline page, or as a site for any file host."""

from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path
from urllib.parse import quote

from typing_extensions import TypedDict

from talweg.core.errors import SceneError, quoted
from talweg.core.files import replace_files
from talweg.core.stream import finish
from talweg.export.front_end import front_end
from talweg.export.package import Package, packed_element
from talweg.export.page import page
from talweg.jobs.lessons import LessonPicture, Shelf, lesson_picture, lesson_text
from talweg.lessons.lesson import Lesson
from talweg.problems import resolve
from talweg.scene import Scene, validated

_KIND = "application/x-talweg-lessons"
_INDEX = "index.html"
# Each lesson's packages, by its id.
_Packages = dict[str, list[Package]]


class LessonsPackage(TypedDict):
    """What an exported page carries besides its scenes. A step's `scene` is the index of its package."""

    shelf: Shelf
    pictures: list[LessonPicture]
    # Where the page opens: a lesson's id, or the gallery.
    opens: str | None
    # In a site, the address of each lesson that is on another page. The gallery's is under "".
    elsewhere: dict[str, str]


def save_lessons(
    lessons: Sequence[Lesson],
    output: Path,
    with_3d: bool = False,
    progress: Callable[[float], object] = float,
    with_data: bool = False,
) -> list[Path]:
    """To an HTML file, or as a site to a folder. Gives the files written, with the one to open first."""
    output = output.expanduser()
    is_site = output.is_dir() or not output.suffix
    if not lessons:
        raise SceneError("lessons", "there are none to save. A lesson is a file such as 01-momentum.md.")
    if not is_site and output.suffix.lower() not in (".html", ".htm"):
        raise SceneError("output", f"save lessons as .html, or to a folder, not as {quoted(output.suffix)}.")
    if is_site:
        _make_room(output, [_INDEX, *map(_page_name, lessons)])
    elif not output.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {output.parent} to save {output.name} in.")
    packages: _Packages = {}
    for lesson in lessons:
        packages[lesson.id] = [_package(lesson, index, with_3d, with_data) for index in range(len(lesson.steps))]
        progress(len(packages) / len(lessons))
    if is_site:
        files = {output / name: text for name, text in _site(lessons, packages).items()}
    else:
        files = {output: _page(lessons, lessons[0] if len(lessons) == 1 else None, packages, {})}
    replace_files({file: text.encode() for file, text in files.items()})
    return list(files)


def _make_room(folder: Path, names: list[str]) -> None:
    """A course's own index.html is not ours to replace."""
    folder.mkdir(parents=True, exist_ok=True)
    for file in (folder / name for name in names):
        if file.exists() and _KIND.encode() not in file.read_bytes():
            raise SceneError("output", f"{file} is not from an earlier export. Move it, or choose another folder.")


def _package(lesson: Lesson, index: int, with_3d: bool, with_data: bool) -> Package:
    step = lesson.steps[index]
    try:
        package = Package(finish(resolve(validated(Scene, step.scene))), with_3d, with_data)
    except SceneError as error:
        raise SceneError(f"{lesson.file.name}, step {index + 1}", str(error)) from None
    # Too many signs are in the AMS font to look for each, so it is always called for.
    package.tex += [lesson.heading, lesson.summary, lesson.closing_heading, lesson.closing, r"\mathbb"]
    package.tex += [step.heading, step.question, step.explanation]
    return package


def _page_name(lesson: Lesson) -> str:
    return f"lesson-{lesson.id}.html"


def _site(lessons: Sequence[Lesson], packages: _Packages) -> dict[str, str]:
    script = front_end(package for own in packages.values() for package in own)
    # A host may cache it for ever, since another script has another name.
    script_name = f"talweg-{sha256(script.encode()).hexdigest()[:10]}.js"
    addresses = {lesson.id: quote(_page_name(lesson)) for lesson in lessons}
    files = {_INDEX: _page(lessons, None, {}, addresses, script_name), script_name: script}
    for lesson in lessons:
        others = {"": _INDEX} | {name: address for name, address in addresses.items() if name != lesson.id}
        files[_page_name(lesson)] = _page(lessons, lesson, {lesson.id: packages[lesson.id]}, others, script_name)
    return files


def _page(
    lessons: Sequence[Lesson],
    opens: Lesson | None,
    packages: _Packages,
    elsewhere: dict[str, str],
    front_end_at: str | None = None,
) -> str:
    carried: list[Package] = []
    texts = [lesson_text(lesson) for lesson in lessons]
    for text in texts:
        own = packages.get(text["id"], [])
        del text["steps"][len(own) :]
        for step, package in zip(text["steps"], own, strict=True):
            step["scene"] = len(carried)
            carried.append(package)
    contents = LessonsPackage(
        shelf=Shelf(type="shelf", lessons=texts, problems=[]),
        pictures=[] if "" in elsewhere else [finish(lesson_picture(lesson)) for lesson in lessons],
        opens=opens.id if opens else None,
        elsewhere=elsewhere,
    )
    return page(opens.title if opens else "Lessons", carried, front_end_at, packed_element(_KIND, contents))
