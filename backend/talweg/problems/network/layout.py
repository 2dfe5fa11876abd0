"""Finds the header and the data among a file's rows, which may also hold titles, notes and totals."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_COLUMNS
from talweg.problems.network.numerals import Readings, is_gap, is_missing, is_number

LOOK_AHEAD = 200
_SUMMARIES = {"total", "totals", "grand total", "subtotal", "sum", "mean", "average"}
_YEARS = range(1900, 2100)

Row = list[str]


class Body(NamedTuple):
    # Blank if there is none.
    header: Row
    rows: list[Row]
    # Rows below the header that are not data.
    left_out: int


def body_of(rows: list[Row], spaced: bool = False) -> Body:
    """Between spaces an empty cell leaves no trace, so there a short row cannot be lined up with the others."""
    width = _usual_width(rows)
    if not width:
        raise SceneError("data", "it needs at least two columns, separated by commas, semicolons, tabs or spaces.")
    if width > MAX_COLUMNS:
        raise SceneError("data", f"a table can have up to {MAX_COLUMNS} columns, not {width:,}.")
    fitting = [row if len(row) == width else (row + [""] * width)[:width] for row in rows]
    numeric = [Readings(cells).is_numeric for cells in zip(*fitting[-LOOK_AHEAD:], strict=True)]
    first = _first_data_row(fitting[:LOOK_AHEAD], numeric)
    while first and not any(rows[first - 1][width:]) and _is_flawed_data(fitting[first - 1 :][:LOOK_AHEAD], numeric):
        first -= 1
    top = _header_row(rows[:first], width)
    header = [""] * width if top is None else fitting[top]
    if top is not None and len(rows[top]) != width:
        header = _matched(rows[top], fitting[first:], width)
    end = len(rows)
    while end > first and _is_summary(fitting[end - 1], fitting[first : end - 1]):
        end -= 1
    kept = [
        whole
        for row, whole in zip(rows[first:end], fitting[first:end], strict=True)
        if whole != header and not any(row[width:]) and _filled(row) >= (width if spaced else 2)
    ]
    if len(kept) < 2:
        raise SceneError("data", f"a table needs at least 2 rows of data, not {len(kept)}.")
    below = fitting[first if top is None else top + 1 :]
    return Body(header, kept, len(below) - below.count(header) - len(kept))


def is_row_count(cells: Sequence[str]) -> bool:
    return all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells)


def _filled(row: Row) -> int:
    return len(row) - row.count("")


def _usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _first_data_row(rows: list[Row], numeric: list[bool]) -> int:
    for index, row in enumerate(rows):
        if _filled(row) < 2:
            continue
        if any(numeric):
            cells = [cell for cell, wanted in zip(row, numeric, strict=True) if wanted and not is_gap(cell)]
            mostly_numbers = 2 * sum(map(is_number, cells)) > max(len(cells), sum(numeric) - 1)
            if mostly_numbers and not (index == 0 and _are_titles(cells)):
                return index
        elif any(cell == later[place] for place, cell in enumerate(row) if cell for later in rows[index + 1 :]):
            return index
    raise SceneError("data", "no rows of data were found. Give a row for each example, and a column for each input.")


def _are_titles(cells: list[str]) -> bool:
    """Whether the numbers title their columns: as successive years, or from 0, as pandas does for want of names."""
    start = int(cells[0]) if cells[0].isdecimal() else -1
    counts_up = cells == [str(start + place) for place in range(len(cells))]
    return counts_up and len(cells) > (2 if start == 0 else 1) and (start == 0 or start in _YEARS)


def _is_flawed_data(rows: list[Row], numeric: list[bool]) -> bool:
    """Whether the first row, which lies just above the data, has as many cells like those below as unlike them."""
    like = unlike = 0.0
    for (cell, *below), wanted in zip(zip(*rows, strict=True), numeric, strict=True):
        if not cell:
            unlike += 0.5 * any(below)
        elif (is_number(cell) or is_gap(cell)) if wanted else (cell in below or is_missing(cell)):
            like += 1
        elif wanted or 2 * len(set(below)) <= len(below):
            unlike += 1
    numbers = [cell for cell, wanted in zip(rows[0], numeric, strict=True) if wanted]
    return _filled(rows[0]) > 1 and like >= max(1, unlike) and not (numbers and _are_titles(numbers))


def _header_row(above: list[Row], width: int) -> int | None:
    """Titles and notes fill another number of cells than the header does. A row of units comes below it."""
    candidates = [index for index, row in enumerate(above) if _filled(row) > 1 or len(row) == width > 2]
    # Above two columns, a note such as "Author, Ann" is as full as the header.
    order = candidates if width > 2 else candidates[::-1]
    return min(order, key=lambda index: abs(_filled(above[index]) - width), default=None)


def _is_summary(row: Row, above: list[Row]) -> bool:
    """A last row such as "Total", unless that is one of the first column's labels."""
    return row[0].lower().rstrip(":") in _SUMMARIES and all(other[0] != row[0] for other in above)


def _matched(header: Row, rows: list[Row], width: int) -> Row:
    """A header of another width than its rows."""
    if not any(header[width:]) and not any(cell for row in rows for cell in row[len(header) :]):
        return (header + [""] * width)[:width]
    # R writes no title above its row names.
    if len(header) == width - 1 and is_row_count([row[0] for row in rows]):
        return ["", *header]
    mismatch = f"the header has {len(header)} columns but the rows have {width}"
    remedy = "Save the file with semicolons between cells, if numbers have decimal commas or titles have spaces."
    raise SceneError("data", f"{mismatch}. {remedy}")
