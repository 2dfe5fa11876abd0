"""Says where in the user's code an error arose."""

import sysconfig
import traceback
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

_LIBRARIES = {"talweg", "torch", "numpy", "jax", "optax", "runpy", "importlib"}
_MOST_LETTERS = 500


class MisuseError(Exception):
    """The code ran, and gave back what it should not."""

    def __init__(self, code: Callable[..., Any], remedy: str) -> None:
        super().__init__(remedy)
        self.code = getattr(code, "__code__", None)


class Fault(NamedTuple):
    # The file and line, that line's text, and the error. Only the error, if no line is the user's.
    text: str
    is_users: bool


def is_installed(file: str) -> bool:
    path = Path(file)
    is_standard = path.is_relative_to(sysconfig.get_path("stdlib")) or file.startswith("<frozen")
    return is_standard or bool({"site-packages", "dist-packages"} & {*path.parts})


def _is_users(frame: FrameType) -> bool:
    package = frame.f_globals.get("__name__", "").partition(".")[0]
    return package not in _LIBRARIES and not is_installed(frame.f_code.co_filename)


def fault_of(error: BaseException) -> Fault:
    """It names the innermost line that is the user's, and not the folder: a page may show it."""
    stack = traceback.extract_tb(error.__traceback__)
    frames = zip(traceback.walk_tb(error.__traceback__), stack, strict=False)
    places = [place for (frame, _), place in frames if _is_users(frame)]
    # An error with no words of its own at least has a place.
    words = str(error) or (f"raised in {stack[-1].name}()" if stack else "")
    said = f"{type(error).__name__}: {words}"
    if isinstance(error, MisuseError):
        code, said = error.code, str(error)
        places = [traceback.FrameSummary(code.co_filename, code.co_firstlineno, code.co_name)] if code else []
    elif isinstance(error, SyntaxError) and error.filename:
        places = [traceback.FrameSummary(error.filename, error.lineno, "<module>", line=error.text)]
        said = f"{type(error).__name__}: {error.msg}"
    lines = []
    for place in places[-1:]:
        within = "" if place.name == "<module>" else f", in {place.name}"
        lines = [f"{Path(place.filename).name}, line {place.lineno}{within}", *[f"    {place.line}"] * bool(place.line)]
    return Fault("\n".join(line[:_MOST_LETTERS] for line in (*lines, said)), bool(places))
