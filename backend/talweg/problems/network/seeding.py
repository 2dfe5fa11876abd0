"""Everything random that is drawn outside a program: data, splits, first weights and batches."""

from functools import lru_cache

import numpy as np

_PURPOSES = ("data", "split", "weights", "batches", "mixup", "plane", "sharpness")
# About this many row numbers are drawn together.
_BLOCK = 2**14


def stream(seed: int, purpose: str, part: int = 0) -> np.random.RandomState:
    # RandomState's stream is frozen, so a saved scene keeps its numbers under any NumPy.
    return np.random.RandomState([seed, _PURPOSES.index(purpose), part])


@lru_cache(maxsize=64)
def _block(seed: int, rows: int, batch_size: int, part: int) -> np.ndarray:
    """The batches of several whole epochs. Each is shuffled afresh, and drops the rows that do not fill a batch."""
    orders = stream(seed, "batches", part).random_sample((max(1, _BLOCK // rows), rows)).argsort(axis=1)
    return orders[:, : rows - rows % batch_size].reshape(-1, batch_size).astype(np.int32)


def batches(seed: int, rows: int, batch_size: int, first: int, last: int) -> np.ndarray:
    """The training rows of each step from `first` up to `last`, however a run is cut into chunks."""
    if batch_size == rows:
        return np.broadcast_to(np.arange(rows, dtype=np.int32), (last - first, rows))
    length = max(1, _BLOCK // rows) * (rows // batch_size)
    parts = range(first // length, (last - 1) // length + 1)
    return np.vstack([_block(seed, rows, batch_size, part) for part in parts])[first % length :][: last - first]


@lru_cache(maxsize=16)
def mixup_shares(seed: int, alpha: float, steps: int) -> np.ndarray:
    """How much of a second row each step blends in."""
    return stream(seed, "mixup").beta(alpha, alpha, steps)
