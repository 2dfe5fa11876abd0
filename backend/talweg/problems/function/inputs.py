"""A scene as the plain numbers that a function's programs take."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from talweg.core.programs import on_device
from talweg.problems.function.loss import FunctionLoss
from talweg.problems.surface.inputs import CHUNK, Setting, draws, spec_of
from talweg.scene import Scene

# Up to this many parameters a chunk is as long as a surface's. With more, it holds about as many numbers as these.
_FEW, _CHUNK_NUMBERS = 128, 2**14


class Inputs(NamedTuple):
    """A resolved scene, or one as a run meets it, and its loss."""

    loss: FunctionLoss
    scene: Scene

    def named(self) -> Iterator[tuple[str, Any]]:
        """Each number after the start by its path in the scene's JSON, in the order that `unpack` reads them."""
        scene, spec = self.scene, spec_of(self.scene)
        yield from ((f"surface.domain.0.{end}", spec.domain[0][end]) for end in (0, 1) if spec.domain)
        yield from (("steps", scene.steps), ("noise", scene.noise), ("batch_size", scene.batch_size or 0))
        yield from ((f"surface.params.{name}", spec.params[name]) for name in self.loss.parameters)

    def numbers(self, *more: float) -> np.ndarray:
        return np.concatenate([self.scene.start, [value for _, value in self.named()], self.loss.data, more])


def setting_size(loss: FunctionLoss) -> int:
    return loss.dimension + 2 * (loss.dimension == 1) + 3 + loss.size


def unpack(loss: FunctionLoss, numbers: Any) -> Setting:
    """A curve has a domain. In its place, many dimensions have a box around the origin, twice as wide as the start."""
    start, rest = numbers[: loss.dimension], numbers[loss.dimension :]
    if loss.dimension == 1:
        low, high, rest = rest[:1], rest[1:2], rest[2:]
    else:
        high = 2 * jnp.maximum(1, jnp.abs(start).max()).reshape(1)
        low = -high
    corners: Any = (start,), (low,), (high,)
    return Setting(*corners, rest[0], rest[1], rest[2], loss.unpack(rest[3:]))  # type: ignore[call-arg]


def chunk_length(loss: FunctionLoss) -> int:
    return CHUNK if loss.dimension <= _FEW else max(16, _CHUNK_NUMBERS // loss.dimension)


def draws_shape(loss: FunctionLoss) -> tuple[int, int]:
    """A row for each step of a chunk: gradient noise, the optimizer's draw, and each data row's rank."""
    return chunk_length(loss), 2 * loss.dimension + loss.rows


@lru_cache(maxsize=16)
def _device_draws(seed: int | None, chunk: int, rows: int, steps: int, normals: int) -> jax.Array:
    return on_device(np.zeros((steps, normals + rows)) if seed is None else draws(seed, chunk, rows, steps, normals))


def device_draws(loss: FunctionLoss, seed: int | None, chunk: int) -> jax.Array:
    """With no seed, zeros: for a run that has nothing random."""
    return _device_draws(seed, 0 if seed is None else chunk, loss.rows, chunk_length(loss), 2 * loss.dimension)
