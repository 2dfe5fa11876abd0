"""The programs with which an exported page draws a network's landscape, and the line between two runs."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import numpy as np

from talweg.core.stream import finish
from talweg.problems.heights import heights
from talweg.problems.network import landscape
from talweg.problems.network.compiling import floats, in_float32
from talweg.problems.network.data import Data
from talweg.problems.network.model import Model
from talweg.problems.network.offline import Handled, Kind, OfflineNetwork
from talweg.problems.network.offline_plane import FRAMES, NUMBER, moved_program, plane_example, plane_program
from talweg.problems.network.plane import WeightPlane
from talweg.problems.network.training import Trained
from talweg.problems.problem import Live, Program
from talweg.problems.subspace import mesh
from talweg.scene.network_view import PlaneKind


class LandscapeLayout(Handled):
    # For each model.
    notes: list[str]


class LineLayout(Handled):
    positions: list[float]
    mismatch: str


def live_landscape(network: OfflineNetwork, note: Callable[[Model], str]) -> Live:
    """`note` says which loss the landscape of a model shows."""
    programs = network.for_each_model(partial(_plane_programs, network))
    for name, size in (("coarse", landscape.COARSE_SIZE), ("fine", landscape.FINE_SIZE)):
        programs[f"mesh.{name}"] = Program(partial(_mesh, size), {"window": ((NUMBER,) * 2,) * 2})
        programs[f"heights.{name}"] = Program(lambda loss: in_float32(heights, loss), {"loss": floats(size, size)})
    programs |= network.for_each_view("projection", partial(_projection_program, network))
    return Live(programs, LandscapeLayout(handler="landscape", notes=list(map(note, network.models))))


def _plane_programs(network: OfflineNetwork, model: Model) -> dict[str, Program]:
    plane, paths = plane_example(model), {"paths": floats(FRAMES, model.size), "frames": FRAMES}

    def loss(plane: WeightPlane, data: Data, point: Any) -> Any:
        return finish(landscape.losses_at(model, landscape.sample_for(model, data), point, plane.weights_at))[0]

    return {
        **{f"plane.{kind}": plane_program(model, kind) for kind in get_args(PlaneKind)},
        "moved": moved_program(model),
        "explained": Program(lambda plane, paths, frames: finish(plane.explained([paths])), {"plane": plane, **paths}),
        "loss": Program(loss, {"plane": plane, "data": network.data, "point": np.zeros((1, 2))}),
    }


def _projection_program(network: OfflineNetwork, kind: Kind) -> Program:
    def project(plane: WeightPlane, data: Data, run: Trained) -> Any:
        return finish(landscape.projection(plane, landscape.sample_for(kind.model, data), run))

    return Program(project, {"plane": plane_example(kind.model), "data": network.data, "run": kind.trained(1)})


def live_line(network: OfflineNetwork, mismatch: str) -> Live:
    """`mismatch` is said of two runs that have different models."""

    def programs(model: Model) -> dict[str, Program]:
        def loss(data: Data, begin: Any, end: Any, share: Any) -> Any:
            return finish(landscape.losses_along(model, data, begin, end, share[None]))[0]

        ends = dict.fromkeys(("begin", "end"), floats(model.size))
        return {"line": Program(loss, {"data": network.data, "share": floats(), **ends})}

    return Live(
        network.for_each_model(programs),
        LineLayout(handler="line", positions=landscape.LINE.tolist(), mismatch=mismatch),
    )


def _mesh(size: int, window: Any) -> dict[str, Any]:
    return {"size": size, "points": mesh(window, size)}
