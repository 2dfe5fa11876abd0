"""Reads a column of numbers, as they are written with a decimal point or a decimal comma."""

import re
from collections.abc import Sequence

from talweg.core.errors import SceneError, quoted
from talweg.scene.table import MAX_NUMBER

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "<na>", "?", "-", "--", "–", "—", "."}
# As a spreadsheet writes a failed formula, in any language: #DIV/0!, #NAME?, #WERT!, Err:502.
_ERROR = re.compile(r"#\S+[!?]|#n/?[vd]|##+|err:\d+")
_INFINITE = re.compile(r"(?i)[+−-]?(inf|infinity|∞)")
# Units and spacing that leave the number as it is.
_PLAIN = str.maketrans("−–", "--", "$€£¥%'’ \u00a0\u202f\u2009")
_MARKS = {".": ",", ",": "."}
_PATTERNS = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:\{group}\d{{2,3}})*\{group}\d{{3}}|\d+)(?:\{mark}\d*)?|\{mark}\d+)(?:[eE][+-]?\d+)?"
    )
    for mark, group in _MARKS.items()
}

Numbers = list[float | None]


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING or _ERROR.fullmatch(cell.lower()) is not None


def is_gap(cell: str) -> bool:
    """Whether it stands where a number would, but gives none."""
    return is_missing(cell) or _INFINITE.fullmatch(cell) is not None


def _number(cell: str, mark: str) -> float | None:
    text = cell.translate(_PLAIN)
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    elif text.endswith("-"):
        text = "-" + text[:-1]
    if not _PATTERNS[mark].fullmatch(text):
        return None
    number = float(text.replace(_MARKS[mark], "").replace(mark, "."))
    return number if abs(number) <= MAX_NUMBER else None


def is_number(cell: str) -> bool:
    return any(_number(cell, mark) is not None for mark in _MARKS)


class Readings:
    """A column's cells under each decimal mark."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = cells
        self.under = {mark: {cell: _number(cell, mark) for cell in set(cells)} for mark in _MARKS}
        readable = {
            mark: {cell for cell, number in read.items() if number is not None} for mark, read in self.under.items()
        }
        numbers = readable["."] | readable[","]
        self.is_numeric = 2 * sum(cell in numbers for cell in cells) > sum(not is_gap(cell) for cell in cells)
        # The marks that some cell can only be read with.
        self.marks = {mark for mark, other in _MARKS.items() if self.is_numeric and readable[mark] - readable[other]}

    def numbers(self, name: str, marks_elsewhere: set[str]) -> Numbers:
        marks = self.marks or marks_elsewhere
        if len(marks) == 1:
            read = self.under[next(iter(marks))]
            return [read[cell] for cell in self.cells]
        point, comma = ([self.under[mark][cell] for cell in self.cells] for mark in _MARKS)
        for cell, one, other in zip(self.cells, point, comma, strict=True):
            if one is not None and other is not None and one != other:
                doubt = f"{quoted(cell)} in column {quoted(name)} could be {one:g} or {other:g}"
                raise SceneError("data", f"{doubt}. Save the file with one decimal mark and no thousands separators.")
        return [other if one is None else one for one, other in zip(point, comma, strict=True)]
