"""The cells of an Excel workbook, as text."""

import io
import re
import zipfile
import zlib

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS

# A row or a cell that is not empty, with its address if it has one.
_PLACE = re.compile(rb"""<(?:\w+:)?(row|c)(?=[\s>])(?:[^<>]*?\sr=["']([A-Za-z]{0,9})(\d{1,12}))?[^<>]*+(?<!/)>""")


def read_sheet(content: bytes, links: re.Pattern[str] | None = None) -> tuple[str, list[list[str]]]:
    """The visible sheet with the most rows: its name if there are others, and its cells.

    Words that hide a hyperlink are followed by its address, if that matches `links`.
    """
    try:
        _check_size(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        shown = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
        sheets = [
            book.get_sheet_by_name(s.name, load_merged_cells=False, load_hyperlinks=bool(links))
            for s in book.sheets_metadata
            if (s.typ, s.visible) == shown
        ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise SceneError("data", "this workbook cannot be read. Save it again as .xlsx, with no password.") from None
    filled = [sheet for sheet in sheets if sheet.height]
    if not filled:
        raise SceneError("data", "this workbook is empty.")
    sheet = max(filled, key=lambda sheet: (sheet.width > 1, sheet.height))
    cells, first = [[_text(cell) for cell in row] for row in sheet.to_python()], sheet.start or (0, 0)
    for link in sheet.hyperlinks if links else ():
        # Excel keeps a fragment apart from the rest.
        address = "#".join((link.target or "", *filter(None, [link.location])))
        row, column = (at - offset for at, offset in zip(link.range[0], first, strict=True))
        is_filled = 0 <= row < len(cells) and 0 <= column < len(cells[row]) and cells[row][column]
        if links and is_filled and links.search(address) and not links.search(cells[row][column]):
            cells[row][column] += f" {address}"
    return sheet.name if len(filled) > 1 else "", cells


def _text(cell: object) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _check_size(content: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in a far corner would take all the memory."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise SceneError(
                "data", f"unpacked, this workbook is over {MAX_WORKBOOK_BYTES // 2**20} MB. Save it as CSV."
            )
        cells = sum(_span(archive.read(part)) for part in archive.infolist() if "calcChain" not in part.filename)
    if cells > MAX_WORKBOOK_CELLS:
        remedy = "Copy the table alone to a new workbook, or save it as CSV."
        raise SceneError("data", f"this workbook spans over {MAX_WORKBOOK_CELLS:,} cells. {remedy}")


def _span(xml: bytes) -> int:
    row = column = height = width = 0
    for match in _PLACE.finditer(xml):
        tag, letters, digits = match.groups()
        if tag == b"row":
            row, column = int(digits or row + 1), 0
        else:
            column = sum((letter & 31) * 26**place for place, letter in enumerate((letters or b"")[::-1])) or column + 1
            height, width = max(height, int(digits or row)), max(width, column)
    return height * width
