"""Everything random that is drawn outside a step: data, splits, first weights and batches."""

from typing import Any

import numpy as np
from jax.core import max_dim

from talweg.core.random_state import TracedRandomState
from talweg.core.tracing import cached, is_traced, xp
from talweg.optimizers.base import branch

PURPOSES = ("data", "split", "weights", "batches", "mixup", "plane", "sharpness")
# About this many row numbers are drawn together.
BLOCK = 2**14


def stream(seed: int, purpose: str, part: int = 0) -> np.random.RandomState:
    # RandomState's stream is frozen, so a saved scene keeps its numbers under any NumPy.
    generator: Any = TracedRandomState if is_traced(seed) else np.random.RandomState
    return generator([seed, PURPOSES.index(purpose), part])


@cached(256)
def batch_block(seed: int, rows: int, batch_size: int, part: int) -> np.ndarray:
    """The batches of several whole epochs. Each is shuffled afresh, and drops the rows that do not fill a batch."""
    epochs, per_epoch = max_dim(1, BLOCK // rows), rows // batch_size
    orders = branch(
        xp.not_equal(batch_size, rows),
        lambda: stream(seed, "batches", part).random_sample((epochs, rows)).argsort(axis=1),
        lambda: xp.broadcast_to(xp.arange(rows), (epochs, rows)),
    )
    used = xp.take(orders, xp.arange(per_epoch * batch_size), axis=1)
    return used.reshape(epochs * per_epoch, batch_size).astype(np.int32)


def batches(seed: int, rows: int, batch_size: int, first: int, last: int) -> np.ndarray:
    """The training rows of each step from `first` up to `last`, however a run is cut into chunks."""
    length = len(batch_block(seed, rows, batch_size, 0))
    parts = range(first // length, (last - 1) // length + 1)
    return np.vstack([batch_block(seed, rows, batch_size, part) for part in parts])[first % length :][: last - first]


@cached(16)
def mixup_shares(seed: int, alpha: float, steps: int) -> np.ndarray:
    """How much of a second row each step blends in."""
    return stream(seed, "mixup").beta(alpha, alpha, steps)
