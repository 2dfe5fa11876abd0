"""What a class has handed in, as a teacher collects it: links, a list or a form's table of them, or a file each."""

import csv
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from talweg.core.data_files import decoded, is_workbook, within_limit
from talweg.core.errors import SceneError, quoted
from talweg.problems.network.workbook import read_sheet

# A mail program may wrap a link in another, which escapes it.
_LINK = re.compile(r"(?:#|%(?:25)*23)scene(?:=|%(?:25)*3D)([\w-]*)", re.ASCII | re.IGNORECASE)
_HEADING = re.compile(r"\b(name|student|e-?mail|id|timestamp|link|url)s?\b", re.IGNORECASE)
_ONE_STUDENTS = (".json", ".html", ".htm", ".url", ".webloc", ".docx")
_MAX_FILES = 5000


class Submission(NamedTuple):
    # The teacher's own columns, or else "student".
    who: dict[str, str]
    # A link's fragment, or a scene's JSON. If it is empty, `fault` says why.
    scene: str
    fault: str = ""


def submissions(source: str | os.PathLike[str]) -> list[Submission]:
    """Raises `SceneError` only for a whole list that cannot be read. One student's fault is a submission like any."""
    # Unlike Path's methods, these take a link, however long.
    name = os.path.expanduser(source)
    if os.path.isdir(name):
        files = [path for path in sorted(Path(name).rglob("*")) if path.is_file()]
        named = {path.relative_to(name): path for path in files}
        return [_of_file(own, path) for own, path in named.items() if not _is_hidden(own)]
    if not os.path.exists(name):
        found = list(_of_text({"student": _without_links(name)}, name))
        return found if found[0].scene or "://" in name else [found[0]._replace(fault="No such file, and no link.")]
    path = Path(name)
    if path.suffix.lower() in _ONE_STUDENTS:
        return [_of_file(PurePath(path.name), path)]
    with path.open("rb") as file:
        return _of_archive(file, path.name) if path.suffix.lower() == ".zip" else listed(file, path.name)


def listed(file: IO[bytes], name: str) -> list[Submission]:
    """A row for each student: a link with anything around it, in a text file, a CSV file or a workbook."""
    try:
        content = within_limit(file)
        cells = read_sheet(content, _LINK)[1] if is_workbook(name) else _cells(decoded(content))
    except SceneError as error:
        raise SceneError(name, error.remedy) from None
    rows = {number: row for number, row in enumerate(cells, 1) if "".join(row).strip()}
    above = takewhile(lambda number: not _LINK.search(" ".join(rows[number])), rows)
    top = max(above, key=lambda number: _titles(rows[number]), default=0)
    header = rows[top] if top and _titles(rows[top]) > 1 else []
    rows = {number: row for number, row in rows.items() if number > top or not header}
    of_links = {at for row in rows.values() for at, cell in enumerate(row) if _LINK.search(cell)}
    columns = {at: title.strip() for at, title in enumerate(header) if title.strip() and at not in of_links}
    # A title that stands twice would lose a column.
    titles = list(columns.values())
    columns = {at: f"{title} {at + 1}" if titles.count(title) > 1 else title for at, title in columns.items()}
    found: list[Submission] = []
    for number, row in rows.items():
        text = " ".join(row)
        who = {title: row[at].strip() if at < len(row) else "" for at, title in columns.items()}
        found += _of_text(who or {"student": _without_links(text) or f"{name}, line {number}"}, text)
    return found


def _titles(row: list[str]) -> int:
    """How much it reads like a header. One such word among others may be a student's "no link yet"."""
    cells = (cell.strip() for cell in row if "@" not in cell and "://" not in cell)
    return sum(bool(_HEADING.search(cell)) + bool(_HEADING.fullmatch(cell)) for cell in cells)


def _cells(text: str) -> list[list[str]]:
    lines = re.split(r"\r\n?|\n", text)
    delimiter = max("\t;,", key=lambda mark: sum(mark in line for line in lines))
    try:
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        # A stray quote must not swallow the students after it.
        return [[cell.strip('" ') for cell in line.split(delimiter)] for line in lines]


def _without_links(text: str) -> str:
    words = [word for word in text.split() if "://" not in word and not _LINK.search(word)]
    return " ".join(words).strip(" :-–,;")[:200]


def _of_text(who: dict[str, str], text: str) -> Iterator[Submission]:
    if links := dict.fromkeys(_LINK.findall(text)):
        yield from (Submission(who, f"#scene={packed}") for packed in links)
    elif "#lesson=" in text:
        yield Submission(who, "", "This is the lesson's address, which holds no answer. Use its Hand in button.")
    else:
        yield Submission(who, "", "No link to a scene was handed in.")


def _is_hidden(name: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in name.parts)


def _word_text(content: bytes) -> str:
    """The addresses behind a Word document's words, and then the words, which it may split anywhere."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        addresses, words = (
            within_limit(archive.open(part)).decode(errors="replace") if part in archive.namelist() else ""
            for part in ("word/_rels/document.xml.rels", "word/document.xml")
        )
    words = re.sub(r"</w:p>|<w:(?:br|tab)/>", " ", words)
    return addresses + re.sub(r"<[^<>]*>", "", re.sub(r'w:anchor="(scene=[\w-]*)"', r"> #\1 <", words))


def _of_file(name: PurePath, file: Path | zipfile.Path) -> Submission:
    """One student's own: a scene, or any text with a link in it. Of several links, the last counts."""
    who = {"student": name.with_suffix("").as_posix()}
    try:
        with file.open("rb") as stream:
            content = within_limit(stream)
        text = _word_text(content) if name.suffix.lower() == ".docx" else content.decode("utf-8-sig", "replace")
    except SceneError as error:
        return Submission(who, "", f"The file cannot be read: {error.remedy}")
    except (OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        return Submission(who, "", f"The file cannot be read: {error}")
    if not _LINK.search(text) and (text.startswith("%PDF") or "\0" in text):
        return Submission(who, "", f"No link can be read from this {name.suffix} file. Open it, and check its link.")
    return (
        Submission(who, text) if text.lstrip().startswith("{") and name.suffix != ".rtf" else [*_of_text(who, text)][-1]
    )


def _of_archive(file: IO[bytes], name: str) -> list[Submission]:
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError):
        raise SceneError("links", f"{quoted(name)} cannot be read. Download it again.") from None
    names = sorted(one.filename for one in archive.infolist() if one.filename.strip("/.") and not one.is_dir())
    if len(names) > _MAX_FILES:
        raise SceneError("links", f"{quoted(name)} holds over {_MAX_FILES:,} files. Check it in parts.")
    return [_of_file(PurePath(own), zipfile.Path(archive, own)) for own in names if not _is_hidden(PurePath(own))]
