"""Every use of XLA's private attributes and compiler options. They change speed, and not what is computed.

Setting the environment variable TALWEG_PLAIN_XLA turns them all off.
"""

import os
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax.experimental.xla_metadata import set_xla_metadata
from jax.extend.core import Jaxpr, JaxprEqn, jaxprs_in_params

CompilerOptions = dict[str, Any]

# About 40% less time to compile, for a program half as fast.
HASTY: CompilerOptions = {"xla_backend_optimization_level": 0}
# For many runs in step: the widest vectors that the processor has, and fewer copies of their state.
WIDE: CompilerOptions = {"xla_cpu_prefer_vector_width": 512, "xla_cpu_copy_insertion_use_region_analysis": True}
# For a loop over long vectors. Left to itself, XLA sums one in small windows, which it cannot vectorise.
LONG_VECTORS: CompilerOptions = WIDE | {"xla_disable_hlo_passes": "tree_reduction_rewriter"}
# XLA would hand a long sum to a library, which a kernel cannot call.
_NO_LIBRARY_CALLS: CompilerOptions = {"xla_cpu_experimental_ynn_fusion_type": ""}

# What XLA can emit inside one kernel. It lacks sorts, factorisations, random numbers and large products,
# and may abort the process on one.
_ELEMENTWISE = """abs acos acosh add add_any and asin asinh atan atan2 atanh cbrt ceil clamp convert_element_type copy
cos cosh div eq erf exp exp2 expm1 floor ge gt integer_pow is_finite le log log1p logistic lt max min mul ne neg not
or pow rem round rsqrt select_n sign sin sinh sqrt square stop_gradient sub tan tanh xor"""
_ARRANGING = """broadcast_in_dim concatenate dynamic_slice dynamic_update_slice empty gather iota pad reshape rev slice
split squeeze stack transpose unstack"""
_REDUCING = "argmax argmin pmin reduce_and reduce_max reduce_min reduce_or reduce_sum"
_CONTROL = "closed_call cond custom_jvp_call custom_vjp_call jet jit scan while"
_KNOWN = frozenset(f"{_ELEMENTWISE} {_ARRANGING} {_REDUCING} {_CONTROL}".split())


def _suits(equation: JaxprEqn) -> bool:
    name, operands = equation.primitive.name, [variable.aval for variable in equation.invars]
    if name == "dot_general":
        shapes = [operand.shape for operand in operands]  # type: ignore[attr-defined]
        # An inner product is only a sum.
        is_inner = all(len(shape) == 1 for shape in shapes) and bool(equation.params["dimension_numbers"][0][0])
        return is_inner or all(size <= 2 for shape in shapes for size in shape)
    if name in ("scatter", "scatter-add"):
        # With a single index it is only an update of a slice.
        return operands[1].ndim == 1  # type: ignore[attr-defined]
    return name in _KNOWN


def unsuited(jaxpr: Jaxpr) -> set[str]:
    """The primitives that keep a traced function from being one kernel."""
    inner = (unsuited(part) for equation in jaxpr.eqns for part in jaxprs_in_params(equation.params))
    return {equation.primitive.name for equation in jaxpr.eqns if not _suits(equation)}.union(*inner)


def is_plain() -> bool:
    return os.environ.get("TALWEG_PLAIN_XLA", "") not in ("", "0")


class _KernelOutput(NamedTuple):
    result: Any
    # XLA aborts on a kernel with an argument that nothing reads, and simplifying (x^0 to 1) can leave one so.
    # This sums an element of each. As an output of the whole program, it cannot be simplified away.
    checksum: jax.Array


def as_one_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Have XLA emit a whole program of small arrays as one native routine, if it can. Give this to `compiled`.

    By default XLA interprets all but the tiniest loops operation by operation, which is ten times slower for L-BFGS.
    """

    def marked(*args: Any) -> Any:
        leaves, structure = jax.tree.flatten(args)

        @jax.jit
        def kernel(*filled: jax.Array) -> _KernelOutput:
            # An empty array has no element to read, so it is not passed in.
            given = iter(filled)
            inputs = [next(given) if leaf.size else jnp.zeros(leaf.shape, leaf.dtype) for leaf in leaves]
            checksum = sum((array[(0,) * array.ndim].astype(float) for array in filled), jnp.zeros(()))
            return _KernelOutput(function(*jax.tree.unflatten(structure, inputs)), checksum)

        filled = [leaf for leaf in leaves if leaf.size]
        result, checksum = kernel(*filled)
        if is_plain() or not filled or unsuited(kernel.trace(*filled).jaxpr.jaxpr):
            return result
        # The attributes of XLA's own small-loop pass. They go on the call that makes the value.
        return _KernelOutput(result, set_xla_metadata(checksum, xla_cpu_small_call="true", inlineable="false"))

    return marked


@jax.custom_vjp
def stackable_product(rows: jax.Array, matrix: jax.Array) -> jax.Array:
    """`rows @ matrix`, with a gradient that stays fast under `vmap`.

    XLA has no fast routine for a stack of products with a transposed left side, so that side is written out first.
    """
    return rows @ matrix


stackable_product.defvjp(
    lambda rows, matrix: (rows @ matrix, (rows, matrix)),
    lambda given, slope: (slope @ given[1].T, jax.lax.optimization_barrier(given[0].T) @ slope),
)


def compiled(
    function: Callable[..., Any], *examples: Any, options: CompilerOptions | None = None
) -> Callable[..., Any]:
    """Compile for arguments shaped like the examples."""
    lowered = jax.jit(function).lower(*examples)
    if not isinstance(lowered.out_info, _KernelOutput):
        return lowered.compile(None if is_plain() else options)
    executable = lowered.compile(_NO_LIBRARY_CALLS | (options or {}))
    return partial(_result, executable)


def _result(kernel: Callable[..., _KernelOutput], *args: Any) -> Any:
    return kernel(*args).result
