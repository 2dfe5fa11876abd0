"""A network's data, and then what each run has learned of it.

A run has up to 101 checkpoints, unevenly spaced. Each message names the `step` of each of its frames:
to scrub, show the last frame at or before the step. Arrays are flat, with the frame varying slowest.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, Literal

from talweg.core.stream import Stream, Work
from talweg.jobs.declaration import Recorded, job
from talweg.problems.network import pictures
from talweg.problems.network.data import Data
from talweg.problems.network.pictures import DataView
from talweg.problems.network.plan import data_of
from talweg.problems.network.plane import trained
from talweg.problems.network.problem import ExportedNetwork, NetworkProblem
from talweg.problems.network.training import Trained
from talweg.problems.problem import Live


class Points(pictures.DataPoints):
    type: Literal["points"]


class Boundary(pictures.BoundaryFrames):
    type: Literal["boundary"]
    run: int


class Curve(pictures.CurveFrames):
    type: Literal["curve"]
    run: int


class Features(pictures.FeatureFrames):
    type: Literal["features"]
    run: int


class Gallery(pictures.GalleryFrames):
    type: Literal["gallery"]
    run: int


_FRAMES: dict[str, Any] = {
    "gallery": pictures.gallery,
    "boundary": pictures.boundary,
    "curve": pictures.curve,
    "features": pictures.features,
}


def _points(view: DataView, data: Data) -> Points:
    return Points(type="points", **pictures.data_points(data, view))


def _learned(view: DataView, run: Trained) -> Work[Any]:
    points = pictures.data_points(run.plan.data, view)
    return (yield from _FRAMES[points["view"]](run, points["window"], view)) | {"type": points["view"]}


def _carry(problem: ExportedNetwork) -> Iterator[Live | Recorded]:
    view = problem.scene.view
    # A recording holds only the rows that it plots.
    has_only_matrices = view.network.confusion and data_of(problem.scene).rows.classes and not problem.runs_offline
    if view.shows("predictions") and not has_only_matrices:
        shown = DataView.of(problem.scene)
        learned, points = partial(_learned, shown), partial(_points, shown)
        yield problem.programs.frames("predictions", learned, points) if problem.runs_offline else Recorded(problem)


@job("predictions", "long", _carry)
def predictions(problem: NetworkProblem) -> Stream[Points | Boundary | Curve | Features | Gallery]:
    view = DataView.of(problem.scene)
    yield _points(view, data_of(problem.scene))
    for index, run in enumerate(problem.scene.runs):
        yield (yield from _learned(view, (yield from trained(problem.scene, run)))) | {"run": index}
