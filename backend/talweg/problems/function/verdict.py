"""Says how a run ended, in any number of dimensions.

The rules are those of a surface. In place of a whole ring, the loss is compared along the three lines that matter:
where the ground curves up least, where most, and toward the bottom of the local quadratic.
"""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.flatten_util import ravel_pytree

from talweg.core.stream import finish
from talweg.problems.function.inputs import setting_size, unpack
from talweg.problems.function.loss import FunctionLoss
from talweg.problems.lanczos import ritz_pairs
from talweg.problems.surface.inputs import Setting
from talweg.problems.surface.inside import FlatLoss
from talweg.problems.surface.path_stats import PathStats, distance
from talweg.problems.surface.verdict import (
    FAR,
    NEAR,
    RESTING_STRIDE,
    WIDE,
    Rings,
    ends_at_pole,
    reported,
    resting_place,
    status_among,
    without_rounding,
)

# Up to this many parameters the whole Hessian is taken, a product for each.
WHOLE_HESSIAN = 128
# With no domain to hold the minimum, a run has left only when it is this many widths away.
_FAR_WITHOUT_DOMAIN = 100


def curvatures(loss: FlatLoss, point: jax.Array) -> tuple[Any, Any]:
    """The Hessian's eigenvalues from the lowest, and a column for each one's vector. If they are many, estimates."""
    gradient, times_hessian = jax.linearize(jax.grad(loss), point)
    if point.size == 1:
        return times_hessian(jnp.ones(1)), jnp.ones((1, 1))
    if point.size <= WHOLE_HESSIAN:
        return jnp.linalg.eigh(jax.vmap(times_hessian)(jnp.eye(point.size)))
    # From the gradient the estimates hold Newton's step, and from noise the directions that the run never met.
    noise = np.random.RandomState(0).standard_normal(point.size) / point.size**0.5
    return finish(ritz_pairs(times_hessian, gradient / (jnp.linalg.norm(gradient) + 1e-300) + noise))


def _around(loss: FlatLoss, width: jax.Array, centre: jax.Array, radii: jax.Array) -> tuple[jax.Array, jax.Array]:
    """As `Rings` has them: the rise at [radius, spoke], and the steepest slope along a spoke."""
    level, gradient = jax.value_and_grad(loss)(centre)
    values, vectors = curvatures(loss, centre)
    newton = vectors @ (gradient @ vectors / (jnp.abs(values) + 1e-12 * jnp.abs(values).max() + 1e-150))
    lines = jnp.stack([vectors[:, 0], vectors[:, -1], newton])
    lines = lines / jnp.abs(lines).max(axis=1, keepdims=True)
    spokes = width * jnp.where(jnp.isfinite(lines), lines, 1)
    spokes = jnp.concatenate([spokes, -spokes])
    rise = jax.vmap(jax.vmap(loss))(centre + radii[:, None, None] * spokes) - level
    return without_rounding(rise, level), jnp.abs((spokes * gradient).sum(axis=1)).max()


def _status_code(function: FunctionLoss, setting: Setting, stats: PathStats, decay: jax.Array) -> jax.Array:
    def loss(point: jax.Array) -> jax.Array:
        return function.bind(setting.params)((point,)) + jnp.sum(decay * point**2) / 2

    spread, resting = distance(setting, stats.tail_low, stats.tail_high), stats.stride < RESTING_STRIDE
    bounces = (stats.tail_length > 2 * spread) & (spread < 0.5)
    centre = jnp.where(resting, stats.last[0], stats.tail_middle[0])
    radii = jnp.stack([NEAR, WIDE, spread / 2, spread, 2 * spread, 4 * WIDE])
    rise, slope = jax.lax.cond(
        stats.finished(setting) & (stats.cut == 0) & (resting | bounces),
        lambda: _around(loss, setting.extent[0], centre, radii),
        lambda: (jnp.zeros((len(radii), 6)), jnp.zeros(())),
    )
    near, wider = (Rings(part, slope, (0, 0)) for part in (rise[:2], rise[1:]))
    # A run that hops between two wells has a barrier at its middle.
    on_barrier = (spread > 0.05) & jnp.any(rise[2, :3] + rise[2, 3:] < 0)
    hovers = bounces & jnp.any(wider.rises & ~wider.falls) & ~on_barrier
    far = FAR if function.dimension == 1 else _FAR_WITHOUT_DOMAIN
    at_pole = ends_at_pole(lambda point: loss(point[0]), setting, stats, hovers)
    return status_among(function, setting, stats, resting_place(near, stats), hovers, at_pole, far)


def _blank(loss: FunctionLoss) -> tuple[PathStats, jax.Array]:
    point: Any = (jnp.zeros(loss.dimension),)
    return PathStats.begin(point), point[0]


def summary_size(loss: FunctionLoss) -> int:
    return setting_size(loss) + sum(leaf.size for leaf in jax.tree.leaves(jax.eval_shape(lambda: _blank(loss))))


def is_finished(loss: FunctionLoss, summary: np.ndarray, steps: int) -> bool:
    """As `PathStats.finished`, without the cost of a verdict."""
    points, cut = summary[setting_size(loss) :][:2]
    return bool(cut or points > steps)


def judge_function(loss: FunctionLoss) -> Callable[[jax.Array], jax.Array]:
    """A chunk's summary -> the numbers named in `VERDICT`. On a curve, what lies beyond is a place and its loss."""

    def judge(summary: jax.Array) -> jax.Array:
        setting = unpack(loss, summary)
        stats, decay = ravel_pytree(_blank(loss))[1](summary[setting_size(loss) :])
        beyond = (stats.seen[0][0], stats.seen_loss) if loss.dimension == 1 else (jnp.nan, jnp.nan)
        return reported(setting, stats, _status_code(loss, setting, stats, decay), beyond)

    return judge
