"""What a lesson says of itself between two `---` lines at its top: its language and its picture."""

import re
from pathlib import Path

from talweg.core.errors import quoted, unknown
from talweg.lessons.images import Images
from talweg.lessons.lesson import Cover, LessonError

_KEYS = ("lang", "picture")
_LANGUAGE = re.compile(r"[a-zA-Z]{2,3}(-[a-zA-Z0-9]{2,8}){0,4}")
_STEP = re.compile(r"(?P<chart>chart of )?step (?P<number>[0-9]{1,3})", re.IGNORECASE)


def read_settings(file: Path, text: str, steps: int, images: Images) -> tuple[str, Cover]:
    language, cover = "", Cover()
    for line, entry in enumerate(text.split("\n"), 2):
        key, _, value = (part.strip().strip("\"'") for part in entry.partition(":"))
        if key == "lang":
            if not _LANGUAGE.fullmatch(language := value.replace("_", "-")):
                raise LessonError(file, line, f"lang: use a code such as ko, de or zh-Hant, not {quoted(value)}.")
        elif key == "picture" and (step := _STEP.fullmatch(value)):
            if not 1 <= int(step["number"]) <= steps:
                raise LessonError(file, line, f"picture: choose a step from 1 to {steps}.")
            cover = Cover(step=int(step["number"]) - 1, is_chart=bool(step["chart"]))
        elif key == "picture":
            if "." not in value:
                raise LessonError(file, line, 'picture: give "step 2", "chart of step 2" or the name of an image.')
            cover = Cover(image=images.embedded(value, line))
        elif key and not key.startswith("#"):
            raise LessonError(file, line, unknown("setting", key, _KEYS))
    return language, cover
