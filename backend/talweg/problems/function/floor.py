"""A function's lowest loss, where it can be known: a curve's by a search of its domain, another's in closed form."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from talweg.core.programs import compile_float64, program
from talweg.core.stream import Work
from talweg.problems.function.inputs import Inputs, setting_size, unpack
from talweg.problems.function.loss import FunctionLoss
from talweg.problems.function.sampling import flat_loss
from talweg.problems.problem import Live, Program
from talweg.problems.surface.inputs import spec_of

# Each round samples the two cells beside the lowest point so far.
_CELLS, _ROUNDS = 200, 15
# In domain widths, to either side: where the ground must not be lower, and three ever closer looks for a pole.
_AROUND = np.array([1e-2, 1e-5, 1e-7, 1e-9]) * np.array([[-1], [1]])
_PRECISION = 1e-12


def _curve_floor(loss: FunctionLoss, numbers: jax.Array) -> tuple[jax.Array, jax.Array]:
    setting, at = unpack(loss, numbers), jax.vmap(flat_loss(loss, numbers))
    low, high = setting.low[0][0], setting.high[0][0]

    def losses_at(x: jax.Array) -> jax.Array:
        losses = at(x.reshape(-1, 1)).reshape(x.shape)
        return jnp.where(jnp.isfinite(losses), losses, jnp.inf)

    def closer(_: int, search: tuple[Any, ...]) -> tuple[Any, ...]:
        place, _, reach = search
        x = jnp.clip(place + reach * np.linspace(-1, 1, _CELLS + 1), low, high)
        losses = losses_at(x)
        return x[jnp.argmin(losses)], losses.min(), 2 * reach / _CELLS

    place, level, _ = jax.lax.fori_loop(0, _ROUNDS, closer, ((low + high) / 2, jnp.zeros(()), (high - low) / 2))
    beside, far, near, nearest = losses_at(place + (high - low) * _AROUND).min(axis=0)
    # At the domain's edge, the ground goes on falling.
    falls = beside < level - _PRECISION * jnp.abs(level)
    # Each closer look gains less toward a minimum, even a cusp, but not toward a pole.
    is_pole = near - nearest > jnp.maximum(0.9 * (far - near), 1e-6 * jnp.abs(beside))
    return level, jnp.isfinite(level) & ~falls & ~is_pole


def _floor_function(loss: FunctionLoss) -> Callable[[jax.Array], tuple[Any, Any]]:
    """Scene numbers -> the lowest loss, and whether that is a minimum."""

    def closed_form(numbers: jax.Array) -> tuple[Any, Any]:
        lowest = jnp.asarray(loss.function.lowest(unpack(loss, numbers).params), float)
        return lowest, jnp.isfinite(lowest)

    return partial(_curve_floor, loss) if loss.dimension == 1 else closed_form


def _floor_program(loss: FunctionLoss) -> Callable[..., Any]:
    return compile_float64(_floor_function(loss), np.zeros(setting_size(loss)))


def lowest_loss(inputs: Inputs) -> Work[tuple[float, bool]]:
    """And whether that is a minimum. It is NaN where it is not known."""
    loss = inputs.loss
    if loss.dimension == 1:
        level, is_minimum = (yield from program(_floor_program, loss))(inputs.numbers())
        return float(level), bool(is_minimum)
    lowest = float(loss.function.lowest(loss.function.prepared(spec_of(inputs.scene).params)))
    return lowest, not np.isnan(lowest)


def live_floor(loss: FunctionLoss) -> Live:
    return Live({"floor": Program(_floor_function(loss), ((setting_size(loss),),))})
