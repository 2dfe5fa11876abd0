"""A network's data, and then what each run has learned of it.

A run has up to 101 checkpoints, unevenly spaced. Each message names the `step` of each of its frames:
to scrub, show the last frame at or before the step. Arrays are flat, with the frame varying slowest.
"""

from typing import Any, Literal

from talweg.core.stream import Stream
from talweg.jobs.declaration import Recorded, job
from talweg.problems.network import pictures
from talweg.problems.network.plan import data_of
from talweg.problems.network.plane import trained
from talweg.problems.network.problem import NetworkProblem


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


_FRAMES: dict[str, Any] = {"boundary": pictures.boundary, "curve": pictures.curve, "features": pictures.features}


@job("predictions", "long", lambda problem: [Recorded(problem)] * problem.scene.view.shows("predictions"))
def predictions(problem: NetworkProblem) -> Stream[Points | Boundary | Curve | Features]:
    points = pictures.data_points(data_of(problem.scene))
    yield Points(type="points", **points)
    for index, run in enumerate(problem.scene.runs):
        frames = yield from _FRAMES[points["view"]]((yield from trained(problem.scene, run)), points["window"])
        yield frames | {"type": points["view"], "run": index}
