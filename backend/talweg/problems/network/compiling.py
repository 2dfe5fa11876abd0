"""Networks compute in single precision, whatever JAX's global setting."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import jax
import numpy as np

from talweg.core.programs import program
from talweg.core.seam import replaceable
from talweg.core.stream import Work
from talweg.core.tracing import is_traced

# The work, in parameters times rows, of one call: some tens of milliseconds, so that stale work ends soon.
CALL_WORK = 2 * 10**8


def floats(*shape: int) -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct(shape, np.float32)


def integers(*shape: int) -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct(shape, np.int32)


def compile_float32(function: Callable[..., Any], *examples: Any) -> Callable[..., Any]:
    with jax.enable_x64(False):
        return jax.jit(function).lower(*examples).compile()


def in_float32(function: Callable[..., Any], *arguments: Any) -> Any:
    """Trace a call on 32-bit arrays as the server compiles it, inside a trace in double precision."""
    with jax.enable_x64(False):
        return jax.jit(function)(*arguments)


def _specialised(function: Callable[..., Any], fixed: tuple[Hashable, ...], tree: Any, leaves: Any) -> Any:
    return compile_float32(partial(function, *fixed), *tree.unflatten([jax.ShapeDtypeStruct(*each) for each in leaves]))


@replaceable
def compiled(function: Callable[..., Any], fixed: tuple[Hashable, ...], *like: Any) -> Work[Callable[..., Any]]:
    """`function(*fixed, *arrays)`, for 32-bit arrays `like` these. If they are traced, it joins their trace."""
    if is_traced(like):
        return partial(in_float32, partial(function, *fixed))
    leaves, tree = jax.tree.flatten(like)
    return (yield from program(_specialised, function, fixed, tree, tuple((each.shape, each.dtype) for each in leaves)))
