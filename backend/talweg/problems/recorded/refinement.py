"""A grid of losses, from coarse to fine. A point is interpolated where its neighbours give its colour."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from talweg.core.programs import program
from talweg.core.stream import finish
from talweg.problems.recorded.model import Losses
from talweg.problems.surface.grid import height_program

# Every point is computed until a side has this many.
_SURE_SIDE = 12
# In shares of the colour range: the estimated error past which a point is computed. The promise is 0.01.
_TOLERANCE = 0.001
# How much smaller a miss is at half the spacing, where the loss has a crease.
_GAIN = 2
# If more than this share of a level has to be computed, the loss is too rough to guess the rest.
_ROUGH = 0.9


@lru_cache(maxsize=64)
def _nodes(size: int, stride: int) -> np.ndarray:
    return np.union1d(np.arange(0, size, stride), size - 1)


@lru_cache(maxsize=64)
def _weights(size: int, stride: int, count: int) -> np.ndarray:
    """[point, node]: Lagrange's, for the polynomial through the nearest `count` of the nodes at this stride."""
    nodes = _nodes(size, stride)
    weights = np.zeros((size, len(nodes)))
    for point in range(size):
        first = np.clip(np.searchsorted(nodes, point) - count // 2, 0, max(0, len(nodes) - count))
        near = nodes[first : first + count]
        weights[point, first : first + count] = [
            np.prod((point - near[near != at]) / (at - near[near != at])) for at in near
        ]
    return weights


def _around(values: np.ndarray) -> np.ndarray:
    """The greatest of each entry and its eight neighbours."""
    for _ in range(2):
        padded = np.concatenate([values[:1], values, values[-1:]])
        values = np.maximum(np.maximum(padded[:-2], padded[2:]), values).T
    return values


def _error_scale(loss: np.ndarray) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """How far apart two losses are: on the page's bent colour scale or on an even one, whichever says more."""
    height, has_value = np.asarray(finish(program(height_program, len(loss)))(loss)), np.isfinite(loss)
    losses, heights = np.sort(loss[has_value]), np.sort(height[has_value])
    if not losses.size or losses[0] == losses[-1]:
        return lambda one, other: np.where(one == other, 0, np.inf)

    def apart(one: np.ndarray, other: np.ndarray) -> np.ndarray:
        bent = np.abs(np.interp(one, losses, heights) - np.interp(other, losses, heights))
        return np.nan_to_num(np.maximum(bent, np.abs(one - other) / (losses[-1] - losses[0])), nan=np.inf)

    return apart


class Refinement:
    """It can be stopped at any moment, and `filled` is then the best that is known."""

    def __init__(self, points: np.ndarray, losses: Losses, advance: Callable[[int], object]) -> None:
        """`points` is [row, column, (x, y)]. `advance` is told how many more of them are settled."""
        self._points, self._losses, self._advance, self.size = points, losses, advance, len(points)
        self._loss, self._misses = np.full((self.size, self.size), np.nan), np.zeros((self.size, self.size))
        self.is_computed = np.zeros((self.size, self.size), bool)
        # That of the finest level that is done.
        self.stride: int | None = None

    def _compute(self, wanted: np.ndarray) -> None:
        places = np.flatnonzero(wanted & ~self.is_computed)
        waiting, losses, is_computed = iter(places.tolist()), self._loss.ravel(), self.is_computed.ravel()

        def take(loss: float) -> None:
            place = next(waiting)
            losses[place], is_computed[place] = loss, True
            self._advance(1)

        if len(places):
            self._losses(self._points.reshape(-1, 2)[places], take)

    def _interpolated(self, stride: int, count: int) -> np.ndarray:
        """At every point. NaN where a node that it leans on has no finite loss."""
        nodes, weights = _nodes(self.size, stride), _weights(self.size, stride, count)
        known = self._loss[np.ix_(nodes, nodes)]
        gaps, reach = ~np.isfinite(known), np.abs(weights)
        return np.where(reach @ gaps @ reach.T > 0, np.nan, weights @ np.where(gaps, 0, known) @ weights.T)

    def filled(self) -> np.ndarray:
        assert self.stride is not None
        return np.where(self.is_computed, self._loss, self._interpolated(self.stride, 2))

    def _level(self, stride: int) -> np.ndarray:
        on_level = np.zeros(self.size, bool)
        on_level[_nodes(self.size, stride)] = True
        return np.outer(on_level, on_level)

    def begin(self) -> None:
        """With four to six points a side."""
        stride = 1 << max(0, ((self.size - 1) // 3).bit_length() - 1)
        self._compute(self._level(stride))
        self.stride = stride

    def refine(self, interpolates: bool) -> None:
        """Halves the spacing."""
        assert self.stride is not None
        coarse, stride = self.stride, self.stride // 2
        fresh, nodes = self._level(stride) & ~self._level(coarse), np.ix_(*[_nodes(self.size, stride)] * 2)
        if not interpolates or len(_nodes(self.size, coarse)) < _SURE_SIDE:
            self._compute(fresh)
        if interpolates and len(_nodes(self.size, stride)) >= _SURE_SIDE:
            self._guess(coarse, fresh, nodes)
        self.stride = stride

    def _guess(self, coarse: int, fresh: np.ndarray, nodes: tuple[np.ndarray, ...]) -> None:
        """Settles the `fresh` points of the level with these `nodes`, computing those that are in doubt."""
        guess, rough = self._interpolated(coarse, 6), self._interpolated(coarse, 4)
        apart = _error_scale(np.where(self.is_computed, self._loss, guess))
        lowest = np.min(self._loss, where=self.is_computed & np.isfinite(self._loss), initial=np.inf)
        # Two orders of polynomial disagree, the last level missed nearby, or the lowest point may be here.
        doubt = np.where(guess >= lowest, apart(guess, rough), np.inf)
        doubt[nodes] = np.maximum(_around(doubt[nodes]), _around(self._misses[nodes]) / _GAIN)
        while True:
            self._compute(fresh & (doubt > _TOLERANCE))
            misses, tried = np.zeros_like(guess), fresh & self.is_computed
            misses[tried] = apart(self._loss[tried], guess[tried])
            # A guess that was wrong casts doubt on its neighbours.
            doubt[nodes] = _around(misses[nodes])
            if not (fresh & ~self.is_computed & (doubt > _TOLERANCE)).any():
                break
        if self.is_computed[fresh].mean() > _ROUGH:
            self._compute(fresh)
        guessed = fresh & ~self.is_computed
        self._loss[guessed], self._misses = guess[guessed], misses
        self._advance(int(guessed.sum()))
