"""The surface itself: its loss and height over a window, and its lowest value."""

from collections.abc import Callable, Generator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from talweg.core.xla import as_one_kernel
from talweg.problems.heights import heights
from talweg.messages.core import Floor, Grid, GridAsk, Thumbnail
from talweg.core.programs import compile_float64, program
from talweg.scene import Scene, load
from talweg.core.stream import Slow, Stream
from talweg.problems.surface.catalogue import surfaces
from talweg.problems.surface.descent import descend
from talweg.problems.surface.inputs import Setting, scene_vector, surface_of
from talweg.problems.surface.loss_function import XY, LossFunction

COARSE_SIZE, FINE_SIZE = 81, 201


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


def floor_function(loss_function: LossFunction) -> Callable[[jax.Array], jax.Array]:
    """Scene numbers -> the lowest loss in the domain."""

    def floor(numbers: jax.Array) -> jax.Array:
        setting = Setting.unpack(loss_function, numbers)
        loss_at = loss_function.bind(setting.params)
        x, y = (coordinate.ravel() for coordinate in mesh(setting.low, setting.high, COARSE_SIZE))
        loss = loss_at((x, y))
        lowest = jnp.argmin(jnp.where(jnp.isfinite(loss), loss, jnp.inf))
        return descend(loss_at, (x[lowest], y[lowest]), setting.low, setting.high)[1]

    return floor


def _loss_program(loss_function: LossFunction, size: int) -> Callable[..., Any]:
    return compile_float64(
        _loss_function(loss_function, size), np.zeros(Setting.size(loss_function)), np.zeros(4), options=loss_function.compiler_options
    )


def _height_program(size: int) -> Callable[..., Any]:
    """Shared by all surfaces: it takes ten times as long to compile as a loss does."""
    return compile_float64(_height, np.zeros((size, size)))


def _floor_program(loss_function: LossFunction) -> Callable[..., Any]:
    return compile_float64(
        as_one_kernel(floor_function(loss_function)), np.zeros(Setting.size(loss_function)), options=loss_function.compiler_options
    )


def _evaluated(scene: Scene, window: Any, size: int) -> Work[tuple[np.ndarray, np.ndarray]]:
    loss_of = yield from program(_loss_program, surface_of(scene).loss_function, size)
    height_of = yield from program(_height_program, size)
    loss = loss_of(scene_vector(scene), np.ravel(window))
    return np.asarray(loss), np.asarray(height_of(loss))


def grid(scene: Scene, ask: GridAsk) -> Stream:
    size = FINE_SIZE if ask.fine else COARSE_SIZE
    loss, height = yield from _evaluated(scene, ask.window, size)
    yield Grid(type="grid", window=ask.window, size=size, loss=loss, height=height)


def floor(scene: Scene) -> Stream:
    find = yield from program(_floor_program, surface_of(scene).loss_function)
    yield Floor(type="floor", loss=float(find(scene_vector(scene))))


def thumbnails() -> Stream:
    for name in surfaces():
        scene = load({"surface": name, "runs": []})
        domain = spec_of(scene).domain
        # A square tile gets a square window, so that a round bowl looks round.
        middle, reach = np.mean(domain, axis=1), np.ptp(domain, axis=1)
        reach = np.full(2, reach.max()) if reach.max() < 4 * reach.min() else reach
        window = np.column_stack([middle - reach / 2, middle + reach / 2])
        _, height = yield from _evaluated(scene, window, COARSE_SIZE)
        yield Thumbnail(type="thumbnail", name=name, size=COARSE_SIZE, height=height)
