"""A function's loss at many points, and its Hessian's eigenvalues at one."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from talweg.core.programs import compile_float64, program
from talweg.core.seam import replaceable
from talweg.core.stream import SLOW, Work
from talweg.problems.function.inputs import Inputs, setting_size, unpack
from talweg.problems.function.loss import FunctionLoss
from talweg.problems.function.verdict import curvatures

# In plain steps.
_CALL_WORK = 2**14


def flat_loss(loss: FunctionLoss, numbers: jax.Array) -> Callable[[jax.Array], jax.Array]:
    at = loss.bind(unpack(loss, numbers).params)
    return lambda point: at((point,))


def _batch(loss: FunctionLoss) -> int:
    return min(1024, max(1, _CALL_WORK // loss.cost))


def _losses_program(loss: FunctionLoss) -> Callable[..., Any]:
    examples = np.zeros(setting_size(loss)), np.zeros((_batch(loss), loss.dimension))
    return compile_float64(lambda numbers, points: jax.vmap(flat_loss(loss, numbers))(points), *examples)


@replaceable
def losses_at(inputs: Inputs, places: np.ndarray, point_at: Callable[[np.ndarray], np.ndarray]) -> Work[np.ndarray]:
    evaluate, numbers, most = (yield from program(_losses_program, inputs.loss)), inputs.numbers(), _batch(inputs.loss)
    found = []
    for first in range(0, len(places), most):
        if first:
            yield SLOW
        found.append(np.asarray(evaluate(numbers, point_at(places.take(range(first, first + most), 0, mode="clip")))))
    return np.concatenate(found)[: len(places)]


def spectrum_function(loss: FunctionLoss) -> Callable[[jax.Array, jax.Array], jax.Array]:
    return lambda numbers, point: curvatures(flat_loss(loss, numbers), point)[0]


def _spectrum_program(loss: FunctionLoss) -> Callable[..., Any]:
    return compile_float64(spectrum_function(loss), np.zeros(setting_size(loss)), np.zeros(loss.dimension))


@replaceable
def spectrum(inputs: Inputs, point: np.ndarray) -> Work[np.ndarray]:
    """From the lowest."""
    find = yield from program(_spectrum_program, inputs.loss)
    yield SLOW
    return np.asarray(find(inputs.numbers(), point))
