"""Numbers that an explanation takes from its own runs, as in `{{Adam: test_accuracy}}`. The page fills them in."""

from collections.abc import Sequence
from pathlib import Path

from markdown_it.token import Token

from talweg.core.errors import quoted, unknown
from talweg.lessons.lesson import LessonError
from talweg.lessons.markup import inlines
from talweg.problems import Problem

# What a run's card can show.
_MEASURES = ("loss", "test_loss", "accuracy", "test_accuracy")


def link_readings(file: Path, tokens: Sequence[Token], problem: Problem) -> None:
    labels = [run.label for run in problem.scene.runs]
    measures = [name for name in _MEASURES if name in problem.run_result.__dataclass_fields__]
    for token, line in inlines(tokens):
        if token.type != "reading":
            continue
        label, _, measure = (part.strip() for part in token.content.rpartition(":"))
        named = [index for index, other in enumerate(labels) if label in (other, "")]
        if measure not in measures:
            raise LessonError(file, line, unknown("measure", measure, measures))
        if len(named) != 1:
            remedy = f"name one run by its label, as in {{{{LABEL: {measure}}}}}. The labels are {quoted(labels)}."
            raise LessonError(file, line, remedy)
        token.attrs |= {"data-run": named[0], "data-measure": measure}


def refuse_unlinked(file: Path, tokens: Sequence[Token]) -> None:
    for token, line in inlines(tokens):
        if token.type == "reading" and not token.attrs:
            raise LessonError(file, line, "a number from a run belongs below its scene. For plain braces, write \\{{.")
