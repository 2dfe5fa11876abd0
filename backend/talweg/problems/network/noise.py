"""Random numbers that are drawn inside a program."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from talweg.core.tracing import xp

# A step has a separate stream for each of these uses.
ROWS, WEIGHTS, OPTIMIZER, TEST = range(4)


def _hashed(bits: jax.Array) -> jax.Array:
    """MurmurHash3's finaliser."""
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
        bits = (bits ^ (bits >> shift)) * np.uint32(factor)
    return bits ^ (bits >> 16)


class CounterRng:
    """A counter-based generator: each number is a hash of the seed, the step and a count, so all runs get the same.

    jax.random would take longer to compile than all the rest of a step, in every program, used or not.
    """

    def __init__(self, seed: jax.Array, step: jax.Array, stream: int) -> None:
        self._key = _hashed(_hashed(seed) + _hashed(4 * step.astype(jnp.uint32) + stream + 1))
        self._calls = 0
        self._rewound: list[Any] = []

    def rewind(self, calls: Any) -> None:
        """Go on as if the last so many calls had not been made."""
        # No arithmetic here: its result could not leave the branch of the program that it was traced in.
        self._rewound.append(calls)

    def uniform(self, *shape: int, places: Any = None) -> jax.Array:
        """Strictly between 0 and 1. Give a shape, or the `places` that the numbers would have in a flat array."""
        self._calls += 1
        places = jnp.arange(math.prod(shape), dtype=jnp.uint32).reshape(shape) if places is None else places
        calls = xp.asarray(self._calls - sum(self._rewound)).astype(np.uint32)
        counts = _hashed(places.astype(np.uint32) + (calls << 24))
        return ((_hashed(counts ^ self._key) >> 9).astype(jnp.float32) + 0.5) / 2**23

    def normal(self, *shape: int, places: Any = None) -> jax.Array:
        return math.sqrt(2) * jax.lax.erf_inv(2 * self.uniform(*shape, places=places) - 1)

    def dropout_mask(self, drop: jax.Array, *shape: int, places: Any = None) -> jax.Array:
        """Zero with probability `drop`, and else the factor that makes the mean 1."""
        return (self.uniform(*shape, places=places) >= drop) / (1 - drop)
