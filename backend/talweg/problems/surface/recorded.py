"""A surface's loss along a recorded path."""

from collections.abc import Callable
from typing import Any, cast

import jax
import numpy as np

from talweg.core.programs import compile_float64, program
from talweg.core.seam import replaceable
from talweg.core.stream import Work
from talweg.problems import replay
from talweg.problems.problem import Program
from talweg.problems.surface.inputs import Setting, loss_of, scene_vector
from talweg.problems.surface.loss_function import LossFunction
from talweg.scene import Scene


def measuring_program(loss_function: LossFunction) -> Program:
    def loss_at(numbers: jax.Array) -> Callable[[jax.Array], jax.Array]:
        loss = loss_function.bind(Setting.unpack(loss_function, numbers).params)
        return lambda point: loss((point[0], point[1]))

    return Program(replay.measuring(loss_at), ((Setting.size(loss_function),), (replay.BATCH, 2)))


@replaceable
def compiled_measures(loss_function: LossFunction) -> Callable[..., Any]:
    function, shapes = cast(Any, measuring_program(loss_function))
    return compile_float64(function, *(np.zeros(shape) for shape in shapes), options=loss_function.compiler_options)


def measures_at(scene: Scene, points: np.ndarray) -> Work[dict[str, np.ndarray]]:
    measure = yield from program(compiled_measures, loss_of(scene))
    return (yield from replay.measured(measure, scene_vector(scene, loss_of(scene)), points))
