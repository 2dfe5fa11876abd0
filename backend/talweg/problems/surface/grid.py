"""The surface itself: its loss and height over a window, and its lowest value."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from talweg.core.programs import compile_float64, program
from talweg.core.seam import replaceable
from talweg.core.stream import Work
from talweg.core.xla import as_one_kernel
from talweg.problems.heights import heights
from talweg.problems.plane import LossGrid
from talweg.problems.surface.descent import descend
from talweg.problems.surface.inputs import Setting, domain_of, loss_of, scene_vector
from talweg.problems.surface.loss_function import XY, LossFunction
from talweg.problems.surface.poles import is_pole
from talweg.problems.surface.verdict import NEAR
from talweg.problems.sweep import LossScale
from talweg.scene import Scene
from talweg.scene.base import Window

COARSE_SIZE, FINE_SIZE = 81, 201
# Losses closer to the floor than this share of the surface's relief are equally good.
_PRECISION = 1e-12
# In domain widths.
_RING = 0.01 * np.exp(2j * np.pi * np.arange(16) / 16)


def mesh(low: XY, high: XY, size: int) -> XY:
    shares = np.linspace(0, 1, size)
    x, y = (low[axis] + (high[axis] - low[axis]) * shares for axis in (0, 1))
    return jnp.broadcast_to(x[None, :], (size, size)), jnp.broadcast_to(y[:, None], (size, size))


def _loss_function(loss_function: LossFunction, size: int) -> Callable[[jax.Array, jax.Array], jax.Array]:
    def loss(numbers: jax.Array, window: jax.Array) -> jax.Array:
        loss_at = loss_function.bind(Setting.unpack(loss_function, numbers).params)
        return loss_at(mesh((window[0], window[2]), (window[1], window[3]), size))

    return loss


def _height(loss: jax.Array) -> jax.Array:
    return heights(loss).astype(jnp.float32)


def grid_function(loss_function: LossFunction, size: int) -> Callable[..., tuple[jax.Array, jax.Array]]:
    """(scene numbers, [x0, x1, y0, y1]) -> (loss, height)."""

    def grid(numbers: jax.Array, window: jax.Array) -> tuple[jax.Array, jax.Array]:
        loss = _loss_function(loss_function, size)(numbers, window)
        return loss, _height(loss)

    return grid


def floor_function(loss_function: LossFunction) -> Callable[[jax.Array], tuple[jax.Array, jax.Array]]:
    """Scene numbers -> the lowest loss in the domain, and whether that is a minimum: not an edge or a pole."""

    def floor(numbers: jax.Array) -> tuple[jax.Array, jax.Array]:
        setting = Setting.unpack(loss_function, numbers)
        loss_at = loss_function.bind(setting.params)
        x, y = (coordinate.ravel() for coordinate in mesh(setting.low, setting.high, COARSE_SIZE))
        loss = loss_at((x, y))
        lowest = jnp.argmin(jnp.where(jnp.isfinite(loss), loss, jnp.inf))
        point, level = descend(loss_at, (x[lowest], y[lowest]), setting.low, setting.high)
        # At the domain's edge, the ground goes on falling.
        around = loss_at((point[0] + setting.extent[0] * _RING.real, point[1] + setting.extent[1] * _RING.imag))
        falls = jnp.any(around < level - _PRECISION * jnp.abs(level))
        return level, jnp.isfinite(level) & ~falls & ~is_pole(loss_at, setting.extent, point, NEAR)

    return floor


@replaceable
def loss_program(loss_function: LossFunction, size: int) -> Callable[..., Any]:
    return compile_float64(_loss_function(loss_function, size), np.zeros(Setting.size(loss_function)), np.zeros(4))


@replaceable
def height_program(size: int) -> Callable[..., Any]:
    """Shared by all surfaces: it takes ten times as long to compile as a loss does."""
    return compile_float64(_height, np.zeros((size, size)))


@replaceable
def floor_program(loss_function: LossFunction) -> Callable[..., Any]:
    return compile_float64(
        as_one_kernel(floor_function(loss_function)),
        np.zeros(Setting.size(loss_function)),
        options=loss_function.compiler_options,
    )


def loss_grid(scene: Scene, window: Window, fine: bool = True) -> Work[LossGrid]:
    """A coarse one keeps up with a gesture."""
    size = FINE_SIZE if fine else COARSE_SIZE
    losses = yield from program(loss_program, loss_of(scene), size)
    height_of = yield from program(height_program, size)
    loss = losses(scene_vector(scene, loss_of(scene)), np.ravel(window))
    return LossGrid(window=window, size=size, loss=np.asarray(loss), height=np.asarray(height_of(loss)))


def lowest_loss(scene: Scene) -> Work[tuple[float, bool]]:
    """In the domain, and whether that is a minimum."""
    find = yield from program(floor_program, loss_of(scene))
    loss, is_minimum = find(scene_vector(scene, loss_of(scene)))
    return float(loss), bool(is_minimum)


def loss_scale(scene: Scene) -> Work[LossScale]:
    lowest, _ = yield from lowest_loss(scene)
    sampled = (yield from loss_grid(scene, domain_of(scene), fine=False))["loss"]
    if not np.isfinite(lowest):
        return LossScale(0.0, _PRECISION, 1)
    relief = float(np.quantile(sampled[np.isfinite(sampled)], 0.9)) - lowest
    # Below this, differences from the floor are its rounding.
    least = max(_PRECISION * relief, 1e-14 * abs(lowest), 1e-280)
    return LossScale(lowest, least, max(relief, 100 * least))
