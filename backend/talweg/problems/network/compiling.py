"""Networks compute in single precision, whatever JAX's global setting."""

from collections.abc import Callable
from typing import Any

import jax
import numpy as np

from talweg.problems.network.data import Sample
from talweg.problems.network.model import Model

# The work, in parameters times rows, of one call: some tens of milliseconds, so that stale work ends soon.
CALL_WORK = 2 * 10**8


def floats(*shape: int) -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct(shape, np.float32)


def integers(*shape: int) -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct(shape, np.int32)


def sample_shapes(model: Model, rows: int) -> Sample:
    return Sample(floats(rows, model.inputs), floats(rows, model.classes or 1), jax.ShapeDtypeStruct((rows,), bool))


def compile_float32(function: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    with jax.enable_x64(False):
        return jax.jit(function).lower(*examples).compile()
