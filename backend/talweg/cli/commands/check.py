"""`talweg check`"""

import sys
from typing import Annotated

import typer

from talweg.cli.additions import LessonFolders, Plugins, SurfaceFolders, load_additions
from talweg.cli.arguments import DataOption, with_data

_LINKS = "Links; a text, CSV or .xlsx file of them; a folder or .zip with a file for each student; or - to read a list."


def command(
    exercise: Annotated[str, typer.Argument(help="A scene with a goal, or a lesson.", show_default=False)],
    links: Annotated[list[str], typer.Argument(help=_LINKS, show_default=False)],
    data: DataOption = None,
    lessons: LessonFolders = None,
    plugin: Plugins = None,
    surfaces: SurfaceFolders = None,
) -> None:
    """Run each student's link against the exercise's own goal and locks, and print a CSV for the grade book."""
    from talweg.api.grading import exercise_in, grade, grade_book
    from talweg.api.submissions import listed, submissions
    from talweg.core.progress import is_watched, progress_bar

    load_additions(plugin, surfaces, lessons)
    problem = exercise_in(with_data(exercise, data))
    found = [one for name in links for one in (listed(sys.stdin.buffer, "input") if name == "-" else submissions(name))]
    grades = [grade(problem, one) for one in progress_bar("Checking", found, is_shown=is_watched(), unit=" links")]
    # Without a byte-order mark, Excel garbles the names.
    typer.echo(grade_book(grades).encode("utf-8-sig"), nl=False)
    typer.echo(f"{sum(one.passed for one in grades)} of {len(grades)} passed.", err=True)
