"""The table of operations that a formula's code may use, with derivatives that are safe at kinks and edges.

Where a function has no value it gives NaN, and infinity is left to mean overflow. An awkward input is
replaced before the function sees it, since a NaN in a branch not taken would still reach the gradient.
"""

import math
import operator
from collections.abc import Callable
from functools import cache, partial, reduce
from types import ModuleType
from typing import Any

import jax.numpy as jnp
from jax import lax

from talweg.formula.tree import COMPARISONS

Array = Any  # JAX's or NumPy's
Operation = Callable[..., Array]

_AS_IN_NUMPY = (
    *("sin", "cos", "tan", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh", "arcsinh", "arccosh"),
    *("exp", "expm1", "floor", "ceil", "round", "sign", "negative"),
)


@cache
def operations(xp: ModuleType) -> dict[str, Operation]:
    """Each operation by name, on the arrays of `jax.numpy` or of `numpy`."""
    where, nan = xp.where, math.nan

    def nonzero(u: Array) -> Array:
        return where(u == 0, nan, u)

    def flat_at_zero(root: Operation) -> Operation:
        """A root with slope 0 at 0, so that the tip of a cone is at rest."""
        return lambda u: where(u == 0, 0.0, root(where(u == 0, 1.0, u)))

    def log(u: Array, base: Array | None = None) -> Array:
        return xp.log(nonzero(u)) if base is None else log(u) / nonzero(log(base))

    def softplus(u: Array) -> Array:
        return where(u > 0, u, 0.0) + xp.log1p(xp.exp(where(u > 0, -u, u)))

    def power(base: Array, exponent: Array, square: Array) -> Array:
        """Any power. `square` is base², in a form that has the right curvature at 0."""
        at_zero = where(exponent > 0, 0.0, where(exponent == 0, 1.0, nan))
        at_zero = where(exponent == 2, square, where(exponent == 1, base, at_zero))
        return where(base == 0, at_zero, where(base == 0, 1.0, base) ** exponent)

    def sech(u: Array) -> Array:
        small = xp.exp(where(u > 0, -u, u))
        return 2 * small / (1 + small**2)

    def compare(test: Operation, u: Array, v: Array) -> Array:
        return where(xp.isnan(u) | xp.isnan(v), nan, test(u, v).astype(u.dtype))

    sqrt = flat_at_zero(xp.sqrt)
    return {
        **{name: getattr(xp, name) for name in _AS_IN_NUMPY},
        **{name: partial(compare, test) for name, test in COMPARISONS.items()},
        "load": lambda value: xp.asarray(value, dtype=float),
        "add": operator.add,
        "subtract": operator.sub,
        "product": lambda *factors: reduce(operator.mul, factors),
        "divide": operator.truediv,
        "nonzero": nonzero,
        "nonnegative": lambda u: where(u < 0, nan, u),
        "whole_power": operator.pow,
        "pow": power,
        "where": lambda test, then, otherwise: where(xp.isnan(test), nan, where(test != 0, then, otherwise)),
        "if_true": lambda test, u: where(test != 0, u, 1.0),
        "if_false": lambda test, u: where(test == 0, u, 1.0),
        "sec": lambda u: 1 / xp.cos(u),
        "csc": lambda u: 1 / nonzero(xp.sin(u)),
        "cot": lambda u: 1 / nonzero(xp.tan(u)),
        "sech": sech,
        "coth": lambda u: 1 / nonzero(xp.tanh(u)),
        "arctanh": lambda u: xp.arctanh(where(xp.abs(u) == 1, nan, u)),
        "atan2": lambda v, u: xp.arctan2(*(where((u == 0) & (v == 0), *pair) for pair in ((0.0, v), (1.0, u)))),
        "radians": lambda u: u * (math.pi / 180),
        "log": log,
        "log1p": lambda u: xp.log1p(where(u == -1, nan, u)),
        "log2": lambda u: log(u) / math.log(2),
        "log10": lambda u: log(u) / math.log(10),
        "sqrt": sqrt,
        "cbrt": flat_at_zero(xp.cbrt),
        "hypot": lambda u, v: sqrt(u**2 + v**2),
        "abs": lambda u: u * xp.sign(u),  # slope 0 at the kink, where JAX's own has slope 1
        "relu": lambda u: where(u <= 0, 0.0, u),
        "sigmoid": lax.logistic if xp is jnp else lambda u: 1 / (1 + xp.exp(-u)),
        "softplus": softplus,
        "logaddexp": lambda u, v: where(u > v, u, v) + softplus(where(u > v, v - u, u - v)),
        "max": lambda *args: reduce(xp.maximum, args),
        "min": lambda *args: reduce(xp.minimum, args),
        "clip": lambda u, low, high: xp.minimum(xp.maximum(u, low), high),
        "mod": lambda u, v: u - v * xp.floor(u / nonzero(v)),
    }
