"""Reads a table from text or a workbook, as people and spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO

import numpy as np

from talweg.core.data_files import NOT_TEXT, decoded, is_workbook, within_limit
from talweg.core.errors import SceneError, quoted
from talweg.core.limits import MAX_CLASSES, MAX_ROWS, MAX_TABLE_BYTES
from talweg.problems.network.layout import LOOK_AHEAD, Body, Row, body_of, is_row_count
from talweg.problems.network.numerals import Readings, is_missing, is_number
from talweg.problems.network.table import is_identifier
from talweg.problems.network.workbook import read_sheet
from talweg.scene.table import MAX_TEXT, Column, Table

# The comma also comes inside numbers, and the space inside any cell.
_DELIMITERS = "\t;|, "
_REMARKS = re.compile(r"(?i)(.*[\W_])?(remarks?|notes?|comments?|description|memo|bemerkung(en)?|remarques?)")
# Full-width forms become ASCII, and zero-width spaces go.
_PLAIN = {0xFEE0 + code: code for code in range(0x21, 0x7F)} | {0x200B: None}
# The least that a value takes in JSON: `1.0,`.
_VALUE_BYTES = 4


def read_file(path: Path) -> Table:
    with path.expanduser().open("rb") as file:
        return _read(file, path.name)


def read_bytes(content: bytes, name: str) -> Table:
    return _read(io.BytesIO(content), name)


def _read(file: IO[bytes], name: str) -> Table:
    content = within_limit(file, quoted(name), "Keep fewer rows or columns.")
    if is_workbook(name):
        sheet, cells = read_sheet(content)
        return _table(body_of(list(_tidied(cells))), ",", name, sheet)
    return read_table(decoded(content), name)


def read_table(text: str, name: str = "") -> Table:
    if "\0" in text:
        raise SceneError("data", NOT_TEXT)
    text = text.replace("\ufeff", "")
    delimiter = _delimiter(text)
    return _table(body_of(list(_rows(text, delimiter)), spaced=delimiter == " "), delimiter, name)


def _delimiter(text: str) -> str:
    """The first that cuts most rows, unless it cuts only through numbers that spaces set apart."""
    heads = {delimiter: _head(text, delimiter) for delimiter in _DELIMITERS}
    cutting = [key for key, rows in heads.items() if 2 * sum(len(row) > 1 for row in rows) > len(rows)]
    if cutting == [",", " "] and all(is_number(cell) for row in heads[" "] for cell in row if "," in cell):
        return " "
    if "\t" in cutting and 2 * sum(any(map(_is_several_numbers, row)) for row in heads["\t"]) > len(heads["\t"]):
        return " "
    return cutting[0] if cutting else ","


def _is_several_numbers(cell: str) -> bool:
    return " " in cell and not is_number(cell) and all(map(is_number, cell.split()))


def _head(text: str, delimiter: str) -> list[Row]:
    try:
        return list(islice(_rows(text, delimiter), LOOK_AHEAD))
    except SceneError:
        return []


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    lines: Iterable[str] = io.StringIO(text, newline="")
    if delimiter == " ":
        # NumPy and gnuplot write the header as a comment.
        lines = (
            " ".join(line.removeprefix("#").split()) if line[:2] == "# " else " ".join(line.split()) for line in lines
        )
    cells = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        yield from _tidied(cells)
    except csv.Error:
        raise SceneError("data", f"a cell at line {cells.line_num} is too long. Look for an unclosed quote.") from None


def _tidied(rows: Iterable[Row]) -> Iterator[Row]:
    """The rows that hold something, with plain spacing and one spelling of each letter."""
    tidy = ([" ".join(unicodedata.normalize("NFC", cell).translate(_PLAIN).split()) for cell in row] for row in rows)
    return filter(any, tidy)


def _table(body: Body, delimiter: str, name: str, sheet: str = "") -> Table:
    """All the rows or, if a scene cannot hold them, a sample in the file's order that is the same every time."""
    shuffled = np.random.RandomState(0).permutation(len(body.rows))
    count = min(len(body.rows), MAX_ROWS, MAX_TABLE_BYTES // (_VALUE_BYTES * len(body.header)))
    while count >= 2:
        table = Table(
            name=name[:MAX_TEXT],
            columns=_columns(body.header, [body.rows[index] for index in np.sort(shuffled[:count])], delimiter),
            rows_left_out=body.left_out,
            sampled_from=len(body.rows) if count < len(body.rows) else 0,
            sheet=sheet[:MAX_TEXT],
        )
        if (size := len(table.model_dump_json().encode())) <= MAX_TABLE_BYTES:
            return table
        count = int(0.95 * count * MAX_TABLE_BYTES / size)
    raise SceneError("data", "its labels are too long for a scene to hold. Keep fewer columns of text.")


def _columns(header: Row, rows: list[Row], delimiter: str) -> list[Column]:
    readings = [Readings(cells) for cells in zip(*rows, strict=True)]
    marks = {mark for column in readings for mark in column.marks} or _customary_marks(delimiter, readings)
    names = _distinct([title or f"column {index + 1}" for index, title in enumerate(header)])
    columns = [
        Column(name=title, values=column.numbers(title, marks)) if column.is_numeric else _text(title, column.cells)
        for title, given, column in zip(names, header, readings, strict=True)
        if given or (any(column.cells) and not (any(header) and is_row_count(column.cells)))
    ]
    if len(columns) < 2:
        raise SceneError("data", "it needs at least two columns: an input and the target.")
    for column in columns:
        column.annotation |= is_identifier(column)
    return columns


def _customary_marks(delimiter: str, readings: list[Readings]) -> set[str]:
    """Semicolons go with decimal commas, unless a column mixes 1,234 with 7, as one of thousands would."""
    columns = [[cell for cell in column.cells if is_number(cell)] for column in readings if column.is_numeric]
    if delimiter == "," or (delimiter == " " and not any("," in cell for cells in columns for cell in cells)):
        return {"."}
    uniform = all(len({"," in cell for cell in cells}) == 1 and "." not in "".join(cells) for cells in columns)
    return {","} if delimiter == ";" and uniform else set()


def _distinct(names: list[str]) -> list[str]:
    short = [name[: MAX_TEXT - 10] for name in names]
    return [f"{name} ({index + 1})" if name in short[:index] else name for index, name in enumerate(short)]


def _text(name: str, cells: Sequence[str]) -> Column:
    """Labels that differ only in case or by a full stop are one. A column with too many to use is left empty."""
    counts = Counter(cell for cell in cells if not is_missing(cell))
    keys = {cell: cell.casefold().removesuffix(".") for cell in counts}
    spellings = {keys[cell]: cell for cell, _ in reversed(counts.most_common())}
    seldom_repeats = len(spellings) > max(3, 0.75 * counts.total())
    is_remarks = seldom_repeats or 2 * counts.total() < len(cells) or _REMARKS.fullmatch(name) is not None
    if len(spellings) > MAX_CLASSES or len(spellings) == len(cells) > 10:
        return Column(name=name, values=[None] * len(cells), annotation=is_remarks)
    places = {key: place for place, key in enumerate(sorted(spellings))}
    labels = [spellings[key][:MAX_TEXT] for key in places]
    values = [places[keys[cell]] if cell in keys else None for cell in cells]
    return Column(name=name, values=values, labels=labels, annotation=is_remarks)
