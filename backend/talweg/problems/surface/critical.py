"""Finds and classifies the points where the ground is level."""

import jax
import jax.numpy as jnp

from talweg.optimizers.newton import solve_2x2, taylor_2x2
from talweg.problems.surface.descent import descend
from talweg.problems.surface.grid import mesh
from talweg.problems.surface.loss_function import XY, Loss
from talweg.problems.surface.poles import is_pole
from talweg.problems.surface.verdict import rings

KINDS = ("minimum", "saddle", "maximum")
_SEEDS_PER_SIDE = 44
# Enough for the linear convergence at a flat point such as that of x⁴.
_ROUNDS = 60
# In window widths: the longest Newton step, one that counts as none, and how near two finds are one.
_REACH, _ARRIVED, _SAME = 0.03, 1e-6, 1e-3


def critical_points(loss: Loss, low: XY, high: XY) -> dict[str, jax.Array]:
    """`x`, `y` and `kind` for each seed of Newton's method. `kind` indexes `KINDS`; -1 is nothing, or a repeat."""
    extent = (high[0] - low[0], high[1] - low[1])

    def widths(dx: jax.Array, dy: jax.Array) -> jax.Array:
        return jnp.maximum(jnp.abs(dx) / extent[0], jnp.abs(dy) / extent[1])

    def newton(_: int, search: tuple[XY, jax.Array]) -> tuple[XY, jax.Array]:
        point = search[0]
        slope, hessian = taylor_2x2(loss, point)[1:]
        dx, dy = solve_2x2(hessian, slope)
        share = jnp.minimum(1, _REACH / widths(dx, dy))
        return (point[0] - share * dx, point[1] - share * dy), widths(dx, dy)

    def classify(found: tuple[XY, jax.Array]) -> jax.Array:
        point, is_lowest = found
        radii = jnp.array([2e-4, 1e-2])
        around = rings(loss, extent, point, radii)
        # The wide ring speaks only where the near one is level.
        ring = jnp.where(around.falls[0] | around.rises[0], 0, 1)
        falls, rises = around.falls[ring], around.rises[ring]
        level = 10 * around.slope * radii[ring] < jnp.max(jnp.abs(around.rise[ring]))
        return jnp.select([rises & ~falls & (level | is_lowest), level & rises, level & falls], [0, 1, 2], -1)

    x, y = (coordinate.ravel() for coordinate in mesh(low, high, _SEEDS_PER_SIDE))
    # Newton's method cannot find the tip of a cone, so the lowest point is also looked for by descent.
    heights = loss((x, y))
    first = jnp.argmin(jnp.where(jnp.isfinite(heights), heights, jnp.inf))
    lowest, _ = descend(loss, (x[first], y[first]), low, high)
    (x, y), stride = jax.vmap(lambda seed: jax.lax.fori_loop(0, _ROUNDS, newton, (seed, jnp.zeros(()))))((x, y))
    x, y, stride = jnp.append(x, lowest[0]), jnp.append(y, lowest[1]), jnp.append(stride, 0)
    order = jnp.arange(x.size)
    inside = (low[0] <= x) & (x <= high[0]) & (low[1] <= y) & (y <= high[1])
    is_lowest = (order == x.size - 1) & ~is_pole(loss, extent, lowest, _SAME)
    kind = jnp.where(inside & (stride < _ARRIVED), jax.lax.map(classify, ((x, y), is_lowest)), -1)

    def is_repeat(index: jax.Array) -> jax.Array:
        return jnp.any((order < index) & (kind >= 0) & (widths(x - x[index], y - y[index]) < _SAME))

    return {"x": x, "y": y, "kind": jnp.where(jax.lax.map(is_repeat, order), -1, kind)}
