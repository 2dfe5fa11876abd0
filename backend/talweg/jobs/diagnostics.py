"""Each run's gradients and activations by layer, and its sharpness."""

from collections.abc import Iterator
from typing import Any, Literal

from talweg.core.stream import Stream, Work
from talweg.jobs.declaration import Recorded, job
from talweg.problems.network.diagnostics import RunDiagnostics, diagnose, diagnosed_frames, diagnostics_of
from talweg.problems.network.problem import ExportedNetwork, NetworkProblem
from talweg.problems.network.training import Trained
from talweg.problems.problem import Live

_PARTS = ("diagnostics", "diagnostics:gradients", "diagnostics:activations", "diagnostics:sharpness")


class Diagnostics(RunDiagnostics):
    type: Literal["diagnostics"]
    run: int


def _carry(problem: ExportedNetwork) -> Iterator[Live | Recorded]:
    shows = problem.scene.view.shows

    def view(run: Trained) -> Work[Any]:
        # The sharpness is nearly all of the work.
        return (yield from diagnostics_of(run, shows("diagnostics") or shows("diagnostics:sharpness"))) | {
            "type": "diagnostics"
        }

    if any(map(shows, _PARTS)):
        yield (
            problem.programs.frames("diagnostics", view, pick=diagnosed_frames)
            if problem.runs_offline
            else Recorded(problem)
        )


@job("diagnostics", "long", _carry)
def diagnostics(problem: NetworkProblem) -> Stream[Diagnostics]:
    for index, run in enumerate(problem.scene.runs):
        yield Diagnostics(type="diagnostics", run=index, **(yield from diagnose(problem.scene, run)))
