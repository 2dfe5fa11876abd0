"""The Hessian's axes, in closed form, and what follows from them."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from talweg.optimizers.newton import Symmetric, hessian_2x2
from talweg.problems.surface.loss_function import XY, Loss

_FLOW_POINTS = 700
# In domain widths.
_FLOW_STRIDE = 1 / 250
# Each step of the flow tries these multiples of the last one's duration.
_DURATIONS = 2.0 ** np.array([2, 1, 0.5, 0, -0.5, -1, -2, -4, -7])


class Axes(NamedTuple):
    """The eigenvalues, and the direction of the larger one."""

    larger: jax.Array
    smaller: jax.Array
    cos: jax.Array
    sin: jax.Array

    @classmethod
    def of(cls, matrix: Symmetric) -> "Axes":
        a, b, c = matrix
        mean, spread, turn = (a + c) / 2, jnp.hypot((a - c) / 2, b), jnp.arctan2(2 * b, a - c) / 2
        return cls(mean + spread, mean - spread, jnp.cos(turn), jnp.sin(turn))

    def into(self, vector: XY) -> XY:
        return self.cos * vector[0] + self.sin * vector[1], self.cos * vector[1] - self.sin * vector[0]

    def out_of(self, vector: XY) -> XY:
        return self.cos * vector[0] - self.sin * vector[1], self.cos * vector[1] + self.sin * vector[0]

    def ellipse(self, angles: np.ndarray) -> XY:
        """Offsets at which the quadratic form, with its eigenvalues made positive, is level. The longest is 1."""
        first, second = jnp.abs(self.larger), jnp.abs(self.smaller)
        steepest = jnp.maximum(first, second)
        return self.out_of((jnp.sqrt(second / steepest) * np.cos(angles), jnp.sqrt(first / steepest) * np.sin(angles)))


def curvature(loss: Loss, point: XY) -> dict[str, jax.Array]:
    axes = Axes.of(hessian_2x2(loss, point))
    eigenvalues = jnp.stack([axes.larger, axes.smaller])
    x, y = axes.ellipse(np.linspace(0, 2 * np.pi, 65))
    condition = jnp.max(jnp.abs(eigenvalues)) / jnp.min(jnp.abs(eigenvalues))
    return {"at": jnp.stack(point), "eigenvalues": eigenvalues, "condition": condition, "x": x, "y": y}


def flow(loss: Loss, start: XY, extent: XY) -> dict[str, jax.Array]:
    """The path of θ′ = −∇f, and gradient descent's stability limit 2/λ at the minimum that it reaches, else NaN.

    Each step follows the flow of the local quadratic exactly, so a narrow valley does not force short steps.
    """

    def widths(dx: jax.Array, dy: jax.Array) -> jax.Array:
        return jnp.hypot(dx / extent[0], dy / extent[1])

    def advance(now: tuple[XY, jax.Array], _: None) -> tuple[tuple[XY, jax.Array], XY]:
        point, last = now
        level, slope = jax.value_and_grad(loss)(point)
        axes, durations = Axes.of(hessian_2x2(loss, point)), last * _DURATIONS
        first, second = (
            pull * jnp.where(rate == 0, -durations, jnp.expm1(-rate * durations) / rate)
            for pull, rate in zip(axes.into(slope), axes[:2], strict=True)
        )
        dx, dy = axes.out_of((first, second))
        good = (widths(dx, dy) <= _FLOW_STRIDE) & (loss((point[0] + dx, point[1] + dy)) <= level)
        pick = jnp.where(jnp.any(good), jnp.argmax(good), _DURATIONS.size - 1)
        after = (point[0] + jnp.where(good[pick], dx[pick], 0), point[1] + jnp.where(good[pick], dy[pick], 0))
        return (after, jnp.clip(durations[pick], 1e-100, 1e100)), point

    duration = jnp.minimum(_FLOW_STRIDE / widths(*jax.grad(loss)(start)), 1e100)
    (end, _), (x, y) = jax.lax.scan(advance, (start, duration), None, _FLOW_POINTS)
    axes = Axes.of(hessian_2x2(loss, end))
    slope = jax.grad(loss)(end)
    at_minimum = (axes.smaller > -1e-9 * axes.larger) & (widths(*slope) < 1e-7 * axes.larger)
    # At a flat minimum or a cone's tip the curvature has no value to speak of: it changes with the slightest move.
    beside = Axes.of(hessian_2x2(loss, (end[0] + 1e-6 * extent[0], end[1] + 1e-6 * extent[1])))
    steady = jnp.abs(beside.larger - axes.larger) < 0.01 * axes.larger
    return {"x": x, "y": y, "limit": jnp.where(at_minimum & steady, 2 / axes.larger, jnp.nan)}
