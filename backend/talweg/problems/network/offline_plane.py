"""The plane of weights in an exported page, and the stand-ins with which its programs are traced."""

from typing import Any

import jax
import numpy as np

from talweg.core.stream import finish
from talweg.core.tracing import plain
from talweg.problems.network.compiling import floats
from talweg.problems.network.model import Model
from talweg.problems.network.plane import WeightPlane, plane_through
from talweg.problems.problem import Program

NUMBER = np.float64(0)
_DIMENSIONS: Any = jax.export.symbolic_shape("steps, rows, batch, length, frames")
STEPS, ROWS, BATCH, LENGTH, FRAMES = (_DIMENSIONS[place] for place in range(5))


def plane_example(model: Model) -> WeightPlane:
    return WeightPlane(floats(model.size), floats(2, model.size), ((NUMBER,) * 2,) * 2, model)  # type: ignore[arg-type]


def plane_program(model: Model, kind: str) -> Program:
    """The plane of the `paths`, given one after another, and where the seed's own `start` lies in it."""

    def through(paths: Any, frames: Any, centre: Any, start: Any, seed: Any) -> dict[str, Any]:
        plane = finish(plane_through([paths], centre, model, kind, seed))
        return {"plane": plane, "start": plain(plane.project(start))}

    points = dict.fromkeys(("centre", "start"), floats(model.size))
    return Program(through, {"paths": floats(FRAMES, model.size), "frames": FRAMES, "seed": NUMBER, **points})


def moved_program(model: Model) -> Program:
    return Program(lambda plane, point: plane.weights_at(point), {"plane": plane_example(model), "point": np.zeros(2)})
