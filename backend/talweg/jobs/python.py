"""A scene as the Python that reproduces it."""

from typing import Literal

from typing_extensions import TypedDict

from talweg.analysis.python_code import python_code
from talweg.core.stream import Stream
from talweg.jobs.declaration import job
from talweg.problems import Problem


class PythonCode(TypedDict):
    type: Literal["python"]
    code: str


@job("python", "long")
def python(problem: Problem) -> Stream[PythonCode]:
    yield PythonCode(type="python", code=python_code(problem))
