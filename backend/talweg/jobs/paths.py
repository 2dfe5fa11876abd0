"""The runs of any problem, as they are computed or as a file to download."""

from collections.abc import Collection, Iterator
from typing import Literal

from typing_extensions import TypedDict

from talweg.analysis.tables import runs_csv, runs_json
from talweg.analysis.verdict import SERIES
from talweg.core.stream import SLOW, Stream, mapped
from talweg.jobs.declaration import Recorded, job
from talweg.problems import Problem
from talweg.problems.problem import Live
from talweg.problems.results import PathRows, PythonRecording
from talweg.scene import Schema


class PathPart(PathRows):
    type: Literal["path"]
    run: int


def _parts(problem: Problem, wanted: Collection[str]) -> Stream[PathPart]:
    return mapped(lambda part: PathPart(type="path", run=part[0], **part[1]), problem.paths(wanted))


def _carry_paths(problem: Problem) -> Iterator[Live | Recorded]:
    if not problem.runs_offline:
        yield Recorded(problem)
        return
    live = problem.live_paths()
    in_python: list[PythonRecording] = problem.recordings()
    yield live._replace(layout=live.layout | {"in_python": in_python}) if in_python else live


@job("paths", "drag", _carry_paths)
def paths(problem: Problem) -> Stream[PathPart]:
    """With at least the series that are on show."""
    chart = problem.scene.view.chart
    drawn = {"x", "y", "loss", "average_x", "average_y", "average_loss", "simplex"}
    drawn |= set(SERIES if problem.scene.goal else ())
    return _parts(problem, drawn | {chart.quantity, chart.against})


def _carry_preview(problem: Problem) -> Iterator[Live]:
    if problem.runs_offline and problem.scene.view.maps.show == "basins":
        yield Live()


@job("start_preview", "drag", _carry_preview)
def start_preview(problem: Problem) -> Stream[PathPart]:
    """The paths from the start under the pointer. As a job of its own, it never replaces the runs' paths."""
    return _parts(problem, {"x", "y"})


class RunsFileAsk(Schema):
    format: Literal["csv", "json"]


class RunsFile(TypedDict):
    type: Literal["runs_file"]
    text: str


@job("runs_file", "long")
def runs_file(problem: Problem, ask: RunsFileAsk) -> Stream[RunsFile]:
    runs = yield from problem.results()
    yield SLOW
    yield RunsFile(type="runs_file", text=runs_csv(runs) if ask.format == "csv" else runs_json(problem.scene, runs))
