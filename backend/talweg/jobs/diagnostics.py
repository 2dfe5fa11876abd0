"""Each run's gradients and activations by layer, and its sharpness."""

from typing import Literal

from talweg.core.stream import Stream
from talweg.jobs.declaration import Recorded, job
from talweg.problems.network.diagnostics import RunDiagnostics, diagnose
from talweg.problems.network.problem import NetworkProblem

_PARTS = ("diagnostics", "diagnostics:gradients", "diagnostics:activations", "diagnostics:sharpness")


class Diagnostics(RunDiagnostics):
    type: Literal["diagnostics"]
    run: int


@job("diagnostics", "long", lambda problem: [Recorded(problem)] * any(map(problem.scene.view.shows, _PARTS)))
def diagnostics(problem: NetworkProblem) -> Stream[Diagnostics]:
    for index, run in enumerate(problem.scene.runs):
        yield Diagnostics(type="diagnostics", run=index, **(yield from diagnose(problem.scene, run)))
