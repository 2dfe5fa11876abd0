"""The limit on a file of data that a user brings, and its text."""

from typing import IO

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_DATA_FILE_BYTES

NOT_TEXT = "this is not UTF-8 text. Save it as CSV UTF-8, or as .xlsx."


def within_limit(file: IO[bytes], name: str = "it", remedy: str = "") -> bytes:
    if len(content := file.read(MAX_DATA_FILE_BYTES + 1)) > MAX_DATA_FILE_BYTES:
        limit = f"{MAX_DATA_FILE_BYTES // 2**20} MB, the limit for a data file"
        raise SceneError("data", f"{name} is larger than {limit}. {remedy}".rstrip())
    return content


def decoded(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise SceneError("data", NOT_TEXT) from None


def is_workbook(name: str) -> bool:
    return name.lower().endswith((".xlsx", ".xlsm"))
