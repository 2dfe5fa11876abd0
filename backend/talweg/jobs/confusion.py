"""Which classes each run takes for which, at every checkpoint."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from typing_extensions import TypedDict

from talweg.core.arrays import Floats
from talweg.core.errors import SceneError
from talweg.core.stream import Stream, Work
from talweg.core.tracing import xp
from talweg.jobs.declaration import Recorded, job
from talweg.problems.network.pictures import answers
from talweg.problems.network.plan import data_of
from talweg.problems.network.plane import trained
from talweg.problems.network.problem import ExportedNetwork, NetworkProblem
from talweg.problems.network.training import Trained
from talweg.problems.problem import Live


class Confusion(TypedDict):
    type: Literal["confusion"]
    run: int
    step: Floats
    # [frame, true class, predicted class], over the test rows, or the training rows if there are no others.
    counts: Floats


def _counted(run: Trained) -> Work[Any]:
    data = run.plan.data
    rows, classes = slice(data.train % data.size, None), np.arange(len(data.rows.classes))
    truth = (classes[:, None] == data.raw_target[rows]).astype(np.float32)

    def counts(shares: np.ndarray) -> np.ndarray:
        return xp.dot(truth, (shares.argmax(axis=0)[:, None] == classes).astype(np.float32))

    frames = yield from answers(run, data.given_inputs[rows], counts)
    return {"type": "confusion", "step": run.steps.astype(np.float32), "counts": frames}


def _carry(problem: ExportedNetwork) -> Iterator[Live | Recorded]:
    view = problem.scene.view
    can_be_chosen = problem.runs_offline and view.shows("model")
    if view.shows("predictions") and data_of(problem.scene).rows.classes and (view.network.confusion or can_be_chosen):
        yield problem.programs.frames("confusion", _counted) if problem.runs_offline else Recorded(problem)


@job("confusion", "long", _carry)
def confusion(problem: NetworkProblem) -> Stream[Confusion]:
    if not data_of(problem.scene).rows.classes:
        raise SceneError("view.network.confusion", "a confusion matrix needs classes, and this is a regression.")
    for index, run in enumerate(problem.scene.runs):
        yield (yield from _counted((yield from trained(problem.scene, run)))) | {"run": index}
