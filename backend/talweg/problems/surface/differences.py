"""Finite differences in place of the exact gradient."""

from functools import reduce
from typing import Any

import jax
import jax.numpy as jnp

from talweg.core.options import Condition, Option, choice
from talweg.optimizers.base import Values, branch, is_off
from talweg.problems.surface.loss_function import XY, Loss

METHOD = choice("gradient", "Gradient", ("exact", "forward", "central"), "Exact, or by finite differences.", "Gradient")
OPTIONS = (
    METHOD,
    Option(
        "h",
        "Difference step",
        0.01,
        "Too large bends the slope; too small drowns it in rounding.",
        symbol="h",
        range=(1e-16, 1),
        scale="log",
        limits=(1e-300, 1e6),
        group="Gradient",
        when=Condition("gradient", ("forward", "central")),
    ),
)


def _along_each(loss: Any, vector: jax.Array, ahead: Any, behind: Any) -> Any:
    """For a point whose one coordinate is a whole vector of parameters."""

    def slope(place: jax.Array) -> jax.Array:
        axis = jnp.arange(vector.size) == place
        return (loss((vector + ahead * axis,)) - loss((vector - behind * axis,))) / (ahead + behind)

    return (jax.lax.map(slope, jnp.arange(vector.size)),)


def difference_gradient(loss: Loss, point: XY, method: Any, ahead: Any) -> XY:
    behind = jnp.where(method == METHOD.number("central"), ahead, 0)
    if len(point) == 1:
        return _along_each(loss, point[0], ahead, behind)
    x, y = point
    return (
        (loss((x + ahead, y)) - loss((x - behind, y))) / (ahead + behind),
        (loss((x, y + ahead)) - loss((x, y - behind))) / (ahead + behind),
    )


def estimated_gradient(loss: Loss, point: XY, values: Values) -> XY:
    """The gradient as the run's `gradient` option takes it."""
    method = values["gradient"]
    return branch(method, lambda: difference_gradient(loss, point, method, values["h"]), lambda: jax.grad(loss)(point))


def with_estimated_gradient(loss: Loss, values: Values) -> Loss:
    """The same loss, but differentiating it gives the run's estimate."""
    if is_off(values["gradient"]):
        return loss

    @jax.custom_jvp
    def estimated(point: XY) -> jax.Array:
        return loss(point)

    @estimated.defjvp
    def _(primals: tuple[XY], tangents: tuple[XY]) -> tuple[Any, Any]:
        rises = map(jnp.multiply, estimated_gradient(loss, primals[0], values), tangents[0])
        return loss(primals[0]), reduce(jnp.add, map(jnp.sum, rises))

    return estimated
