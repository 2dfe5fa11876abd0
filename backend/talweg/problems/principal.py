"""The principal plane of some paths, found a path at a time, so that many parameters need little memory."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from talweg.core.stream import SLOW, Work
from talweg.core.tracing import is_traced, xp

Found = TypeVar("Found")

# Subspace iteration: directions beyond the two that are wanted make those two settle in few rounds.
DIRECTIONS, _ROUNDS = 8, 6
# Below this share of the first, a principal direction is rounding error.
_NEGLIGIBLE = 1e-6
# Weights that take a few milliseconds to go through.
_MANY = 2**18


def for_each(paths: Sequence[np.ndarray], work: Callable[[np.ndarray], Found]) -> Work[list[Found]]:
    found = []
    for path in paths:
        if not is_traced(path) and path.size > _MANY:
            yield SLOW
        found.append(work(path))
    return found


def mean_point(paths: Sequence[np.ndarray]) -> Work[np.ndarray]:
    sums = yield from for_each(paths, lambda path: path.sum(axis=0, dtype=float))
    return (xp.sum(xp.array(sums), axis=0) / sum(path.shape[0] for path in paths)).astype(paths[0].dtype)


def principal(paths: Sequence[np.ndarray], random: np.ndarray) -> Work[tuple[np.ndarray, np.ndarray]]:
    """The mean and two axes. The `random` directions seed the search, and fill in if the paths span no plane."""
    origin = yield from mean_point(paths)
    reach = xp.array((yield from for_each(paths, lambda path: xp.abs(path - origin).max()))).max(initial=1e-30)
    basis = random

    def spread(path: np.ndarray) -> np.ndarray:
        centred = (path - origin) / reach
        return (basis.astype(origin.dtype) @ centred.T) @ centred

    for _ in range(_ROUNDS):
        image = sum((yield from for_each(paths, spread)), xp.zeros(basis.shape))
        if basis.size > _MANY // 16:
            yield SLOW
        squares, mixes = (part[..., ::-1] for part in xp.linalg.eigh(image @ image.T))
        real = squares > _NEGLIGIBLE**2 * squares[0]
        basis = (mixes / xp.sqrt(xp.where(real, squares, np.inf))).T @ image
    spanning = xp.where(real[1], basis[:2], xp.where(real[0], xp.stack([basis[0], random[0]]), random[:2]))
    axes = xp.linalg.qr(spanning.T)[0].T
    # The start goes to the lower left, so that the picture does not flip between similar scenes.
    # Along a random direction it lies at zero, and there rounding must not decide.
    return origin, axes * xp.where(axes @ (paths[0][0] - origin) > _NEGLIGIBLE * reach, -1, 1)[:, None]
