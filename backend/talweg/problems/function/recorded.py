"""A function's loss along a recorded path."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import numpy as np

from talweg.core.programs import compile_float64, program
from talweg.core.stream import Work
from talweg.problems import replay
from talweg.problems.function.inputs import Inputs, setting_size
from talweg.problems.function.loss import FunctionLoss
from talweg.problems.function.sampling import flat_loss
from talweg.problems.problem import Program


def measuring_program(loss: FunctionLoss) -> Program:
    return Program(replay.measuring(partial(flat_loss, loss)), ((setting_size(loss),), (replay.BATCH, loss.dimension)))


def _measuring_program(loss: FunctionLoss) -> Callable[..., Any]:
    function, shapes = cast(Any, measuring_program(loss))
    return compile_float64(function, *(np.zeros(shape) for shape in shapes))


def measures_at(inputs: Inputs, points: np.ndarray) -> Work[dict[str, np.ndarray]]:
    measure = yield from program(_measuring_program, inputs.loss)
    return (yield from replay.measured(measure, inputs.numbers(), points))
