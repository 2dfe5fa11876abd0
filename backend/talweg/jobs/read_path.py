"""Reads recorded runs from the user's file."""

from typing import Any, Literal

from typing_extensions import TypedDict

from talweg.core.stream import Stream
from talweg.jobs.declaration import job
from talweg.jobs.read_table import TableAsk
from talweg.problems import Problem
from talweg.problems.recorded.path_file import paths_in


class PathsRead(TypedDict):
    """With no runs and no doubt, the file is training data."""

    type: Literal["paths_read"]
    # To add to the scene's.
    runs: list[dict[str, Any]]
    # Why the user must choose between those and training on the file.
    doubt: str


@job("read_path", "long")
def read_path(problem: Problem, ask: TableAsk) -> Stream[PathsRead]:
    runs, doubt = paths_in(ask.table(), problem.coordinates) if problem.coordinates else ([], "")
    yield PathsRead(type="paths_read", runs=runs, doubt=doubt)
