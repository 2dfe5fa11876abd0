"""Finds the bottom of the basin that a point lies in."""

import jax
import jax.numpy as jnp
import numpy as np

from talweg.optimizers.newton import absolute_2x2, solve_2x2, taylor_2x2
from talweg.problems.surface.loss_function import XY, Loss

_ROUNDS = 80
_SHARES = 0.5 ** np.arange(0, 48, 1.5)


def descend(loss: Loss, point: XY, low: XY, high: XY, reach: float = 0.02) -> tuple[XY, jax.Array]:
    """The minimum below `point` within a box, and its loss. No step is longer than `reach` box widths.

    Each round tries many lengths along the saddle-free Newton direction and along the gradient, and
    keeps the best, so flat minima and cones are found too.
    """
    extent = (high[0] - low[0], high[1] - low[1])

    def length(direction: XY) -> jax.Array:
        return jnp.maximum(jnp.abs(direction[0]) / extent[0], jnp.abs(direction[1]) / extent[1])

    def improve(_: int, best: tuple[XY, jax.Array]) -> tuple[XY, jax.Array]:
        here, level = best
        slope, hessian = taylor_2x2(loss, here)[1:]
        newton = solve_2x2(absolute_2x2(hessian), slope)
        along = (_SHARES * jnp.minimum(1, reach / length(newton)), _SHARES * reach / length(slope))
        x, y = (
            jnp.clip(here[i] - jnp.concatenate([along[0] * newton[i], along[1] * slope[i]]), low[i], high[i])
            for i in (0, 1)
        )
        losses = loss((x, y))
        pick = jnp.argmin(jnp.where(jnp.isfinite(losses), losses, jnp.inf))
        better = jnp.isfinite(losses[pick]) & (losses[pick] < level)
        return jax.tree.map(lambda new, old: jnp.where(better, new, old), ((x[pick], y[pick]), losses[pick]), best)

    return jax.lax.fori_loop(0, _ROUNDS, improve, (point, loss(point)))
