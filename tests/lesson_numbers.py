"""Ties the numbers in a lesson's text to its tests, to the digits that the text shows.

A test takes each number from the text, through `says`. `untested` finds those that no test takes.
"""

import ast
import html
import re
from pathlib import Path

import pytest

from lesson_exercises import ANSWERS
from talweg.lessons.shelf import find_lesson

_COUNTS = "twice three four five six seven eight nine ten".split()  # noqa: SIM905
_TIMES = {word: count for count, word in enumerate(_COUNTS, 2)} | {"hundred": 100, "thousand": 1e3, "million": 1e6}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10, "ten-thousandth": 1e4}
_TIMES["ten thousand"] = 1e4
_NUMBER = re.compile(
    r"10\^\{(?P<power>-?\d+)\}"
    r"|(?P<sign>(?<![\w)}])[-−])?(?<![\w.^])(?P<whole>\d+(?:,\d{3})*)(?:\.(?P<decimals>\d+))?(?P<percent>%)?"
    rf"|\b(?P<times>{'|'.join(_TIMES)})(?:(?<=twice)| times|fold| steps)"
    rf"|\b(?:(?<=a )(?!half)|(?<=about )(?=half)|(?<=than )(?=half))(?P<part>{'|'.join(_PARTS)})\b",
    re.IGNORECASE,
)


def _meaning(found):
    """The value, and half a unit of its last digit."""
    if found["power"]:
        return 10.0 ** int(found["power"]), 10.0 ** int(found["power"]) / 2
    if found["times"]:
        return _TIMES[found["times"].lower()], 0.5
    if found["part"]:
        parts = _PARTS[found["part"].lower()]
        return 1 / parts, 1 / parts - 1 / (parts + 0.5)
    unit = 10.0 ** -len(found["decimals"] or "") / (100 if found["percent"] else 1)
    value = float(f"{found['whole'].replace(',', '')}.{found['decimals'] or 0}") / (100 if found["percent"] else 1)
    return -value if found["sign"] else value, unit / 2


def _plain(markup):
    """With mathematics between dollar signs, and less what the page reads from the run."""
    marked = re.sub(r'<(span|div) class="math[^"]*">(.*?)</\1>', r"$\2$", markup, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", marked)).replace("’", "'").split())


def _texts(lesson, step):
    shown = find_lesson(lesson).steps[step - 1]
    return _plain(shown.question), _plain(shown.explanation)


class Says:
    """`says(2, "a loss of 0.185")` equals all that rounds to 0.185, and fails unless step 2 has those words."""

    def __init__(self, lesson):
        self.lesson = lesson

    def _meanings(self, step, words):
        assert any(words in text for text in _texts(self.lesson, step)), f"Step {step} does not say {words!r}."
        return [_meaning(found) for found in _NUMBER.finditer(words)]

    def __call__(self, step, words):
        """A list if the words hold several numbers."""
        near = [pytest.approx(value, abs=half * (1 + 1e-9)) for value, half in self._meanings(step, words)]
        return near[0] if len(near) == 1 else near

    def exactly(self, step, words):
        """The bare number: a bound, or a value that the reader is asked to try."""
        values = [value for value, _ in self._meanings(step, words)]
        return values[0] if len(values) == 1 else values


def _quoted(lesson):
    """Each (step, words) that the lesson's test file passes to `says`."""
    file = Path(__file__).parent / "lessons" / f"test_{lesson.file.stem.replace('-', '_')}.py"
    return [
        tuple(map(ast.literal_eval, call.args))
        for call in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(call, ast.Call) and ast.unparse(call.func) in ("says", "says.exactly")
    ]


def _numbers_in(value):
    if isinstance(value, dict | list):
        return {
            number for part in (value.values() if isinstance(value, dict) else value) for number in _numbers_in(part)
        }
    return {value} if isinstance(value, int | float) and not isinstance(value, bool) else set()


def untested(lesson):
    """The numbers that no test takes. Exempt are a scene's own settings, where the question states them, an
    exercise's tested answer, and 0, 1 and 2 in a formula."""
    quoted, missed = _quoted(lesson), []
    for number, step in enumerate(lesson.steps, 1):
        settings = _numbers_in({**step.scene, "view": step.scene["view"].get("maps", {}).get("copies")})
        texts = _texts(lesson.id, number)
        stated = {found[0] for found in _NUMBER.finditer(texts[0]) if _meaning(found)[0] in settings}
        stated |= {f"{ANSWERS[lesson.id][1]:g}"} if step.is_exercise else set()
        for text in texts:
            taken = [m.span() for at, words in quoted if at == number for m in re.finditer(re.escape(words), text)]
            for found in _NUMBER.finditer(text):
                start, end = found.span()
                is_setting = found[0] in stated and "times" not in found[0]
                is_algebra = text.count("$", 0, start) % 2 and found[0].lstrip("-") in ("0", "1", "2")
                is_name = re.search(r"\b[Ll]ayer $", text[:start])
                if not (is_setting or is_algebra or is_name or any(a <= start and end <= b for a, b in taken)):
                    missed.append(
                        f"{lesson.number}.{number}: {text[max(0, start - 14) : start]}«{found[0]}»{text[end : end + 8]}"
                    )
    return missed
