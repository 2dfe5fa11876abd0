"""The inside of a run's network, at each of its checkpoints."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from talweg.core.limits import MAX_RUNS, MAX_STEPS
from talweg.core.stream import Stream, Work
from talweg.jobs.declaration import Recorded, job
from talweg.problems.network.diagnostics import diagnosed_frames
from talweg.problems.network.diagram import RunDiagram, diagram_of
from talweg.problems.network.pictures import DataView
from talweg.problems.network.plane import trained
from talweg.problems.network.problem import ExportedNetwork, NetworkProblem
from talweg.problems.network.training import Trained
from talweg.problems.problem import Live
from talweg.scene import Schema
from talweg.scene.network_view import RunIndex


class DiagramAsk(Schema):
    runs: Annotated[list[RunIndex], Field(max_length=MAX_RUNS)] | None = Field(None, description="By default all.")
    step: Annotated[int, Field(ge=0, le=MAX_STEPS)] | None = Field(None, description="Only the frame for this step.")
    sparse: bool = Field(False, description="Only the frames that the diagnostics have, to keep a recording small.")


class Diagram(RunDiagram):
    type: Literal["diagram"]
    run: int


def _message(view: DataView, run: Trained) -> Work[Any]:
    return (yield from diagram_of(run, view)) | {"type": "diagram"}


def _carry(problem: ExportedNetwork) -> Iterator[Live | Recorded]:
    if problem.scene.view.shows("diagram"):
        message = partial(_message, DataView.of(problem.scene))
        yield (
            problem.programs.frames("diagram", message) if problem.runs_offline else Recorded(problem, {"sparse": True})
        )


@job("diagram", "long", _carry)
def diagram(problem: NetworkProblem, ask: DiagramAsk) -> Stream[Diagram]:
    for index, run in enumerate(problem.scene.runs):
        if ask.runs is None or index in ask.runs:
            whole = yield from trained(problem.scene, run)
            rows = diagnosed_frames(len(whole.steps)) if ask.sparse else np.arange(len(whole.steps))
            rows = rows if ask.step is None else rows[whole.steps[rows] <= ask.step][-1:]
            yield (yield from _message(DataView.of(problem.scene), whole.only(rows))) | {"run": index}
