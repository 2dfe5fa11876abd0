"""The images beside a lesson's file. They become part of its text, so no address is served and exports carry them."""

import base64
import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from talweg.core.errors import quoted
from talweg.lessons.lesson import LessonError

MAX_IMAGE_BYTES = 2 * 2**20
MAX_LESSON_IMAGE_BYTES = 8 * 2**20
# How each kind of file begins.
_KINDS = {
    "png": rb"\x89PNG",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8",
    "webp": rb"RIFF.{4}WEBP",
    "svg+xml": rb"(\xef\xbb\xbf)?\s*(<[?!].*)?<svg[\s>]",
}


def is_remote(address: str) -> bool:
    return address.lower().startswith(("http://", "https://", "//"))


@dataclass
class Images:
    lesson: Path
    # An image counts each time that it is shown.
    room: int = MAX_LESSON_IMAGE_BYTES

    def embedded(self, address: str, line: int) -> str:
        """As a `data:` address."""
        name = unquote(address).replace("\\", "/")

        def refusal(remedy: str) -> LessonError:
            return LessonError(self.lesson, line, f"the image {quoted(name)} {remedy}")

        try:
            folder = self.lesson.parent.resolve()
            file = Path(os.path.realpath(folder / name))
            if not file.is_relative_to(folder):
                raise refusal("is outside the lesson's folder. Copy it there, and give its path from there.")
            if not file.is_file():
                raise refusal("is not there. Put it beside the lesson's file.")
            with file.open("rb") as stream:
                content = stream.read(MAX_IMAGE_BYTES + 1)
        except LessonError:
            raise
        except (OSError, ValueError):
            raise refusal("cannot be read. Check its name and its permissions.") from None
        kind = next((kind for kind, opening in _KINDS.items() if re.match(opening, content, re.DOTALL)), None)
        if kind is None:
            raise refusal("is not PNG, JPEG, GIF, WebP or SVG. Save it as one of those.")
        if len(content) > MAX_IMAGE_BYTES:
            raise refusal(f"is larger than {MAX_IMAGE_BYTES // 2**20} MB. Make it smaller.")
        self.room -= len(content)
        if self.room < 0:
            raise refusal(
                f"takes this lesson's images past {MAX_LESSON_IMAGE_BYTES // 2**20} MB. Use fewer or smaller."
            )
        return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
