"""Tells a pole, where the loss falls without bound, from a minimum. Distances are in domain widths."""

from typing import Any

import jax
import jax.numpy as jnp
import optax

from talweg.optimizers.searches import dot
from talweg.problems.surface.loss_function import XY, Loss

# The search starts this far uphill, clear of overflow and rounding, and ends at steps this short.
_BACK, _ARRIVED = 1e-6, 1e-9
_MOST_ROUNDS = 300


def is_pole(loss: Loss, extent: XY, point: XY, reach: Any) -> jax.Array:
    """Whether the slope at `point` leads to a pole within about `reach`.

    Beside a pole or a cusp the ground is concave, and slope / |curvature| is in proportion to the distance left.
    Steps of that length gain less and less toward a cusp, but not toward a pole. Convex ground ends the search at once.
    """

    def scaled(offset: XY) -> jax.Array:
        return loss(optax.tree.add(point, optax.tree.mul(offset, extent)))

    def closer(search: tuple[Any, ...]) -> tuple[Any, ...]:
        rounds, here, _, last_gain, _ = search
        gradient, along = jax.linearize(jax.grad(scaled), here)
        slope = jnp.sqrt(dot(gradient, gradient))
        uphill = jax.tree.map(lambda part: part / slope, gradient)
        step = -slope / dot(along(uphill), uphill) / 2
        return rounds + 1, optax.tree.add_scale(here, -step, uphill), step, slope * step, last_gain

    def goes_on(search: tuple[Any, ...]) -> jax.Array:
        rounds, _, step, _, _ = search
        return (rounds == 0) | ((rounds < _MOST_ROUNDS) & (step > _ARRIVED) & (step < reach))

    zero = jnp.zeros(())
    start = tuple(_BACK * jnp.sign(slope) for slope in jax.grad(scaled)(optax.tree.zeros_like(point)))
    _, _, step, gain, last_gain = jax.lax.while_loop(goes_on, closer, (zero, start, zero, zero, zero))
    return (step > 0) & (step <= _ARRIVED) & (last_gain > 0) & (gain > 0.97 * last_gain)
