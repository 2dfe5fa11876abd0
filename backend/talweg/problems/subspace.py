"""A plane through a space of many parameters, on which paths cast their shadows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from talweg.core.stream import Work
from talweg.core.tracing import plain, xp
from talweg.problems.principal import for_each, mean_point
from talweg.scene.base import Window

UNIT_WINDOW = ((-1, 1), (-1, 1))
_MARGIN = 0.25
# The window's least side, in lengths of the paths' longer reach. It is drawn at equal scales, so it must be no sliver.
_SHORTEST = 0.8


@dataclass(frozen=True, eq=False)
class Subspace:
    origin: np.ndarray
    # [2, parameters], at right angles.
    axes: np.ndarray
    window: Window

    def weights_at(self, points: np.ndarray) -> np.ndarray:
        return self.origin + xp.einsum("...a,ap->...p", points.astype(self.axes.dtype), self.axes)

    def project(self, weights: np.ndarray) -> np.ndarray:
        return xp.einsum("...p,ap->...a", weights - self.origin, self.axes.astype(float)) / self._squared_lengths

    @property
    def _squared_lengths(self) -> np.ndarray:
        return (self.axes.astype(float) ** 2).sum(axis=1)

    def explained(self, paths: Sequence[np.ndarray]) -> Work[tuple[float, float]]:
        """The share of the paths' variance that lies along each axis."""
        if not paths:
            return 0.0, 0.0
        mean = yield from mean_point(paths)
        total = sum((yield from for_each(paths, lambda path: ((path - mean).astype(float) ** 2).sum())))
        points = xp.vstack((yield from for_each(paths, self.project)))
        return plain(points.var(axis=0) * points.shape[0] * self._squared_lengths / xp.where(total, total, np.inf))

    def around(self, paths: Sequence[np.ndarray], holds_unit: bool = False) -> Work[Self]:
        """With a window that holds the paths' shadows, and if asked the `UNIT_WINDOW` too."""
        points = xp.vstack((yield from for_each(paths, self.project)))
        low, high = points.min(axis=0), points.max(axis=0)
        longest = (high - low).max()
        has_moved = longest > 1e-4 * xp.abs(self.origin).max(initial=1)
        margin = xp.where(has_moved, xp.maximum(_MARGIN * (high - low), (_SHORTEST * longest - (high - low)) / 2), 1)
        low, high = low - margin, high + margin
        if holds_unit:
            low, high = xp.minimum(low, -1), xp.maximum(high, 1)
        return replace(self, window=plain(xp.column_stack([low, high])))


def at_right_angles(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Two axes, of which the second is turned and keeps its length."""
    across = second - first * (first @ second) / (first @ first)
    return xp.stack([first, across * xp.linalg.norm(second) / xp.linalg.norm(across)])


def mesh(window: Window, size: int) -> np.ndarray:
    """The (x, y) of size × size points that span the window, a row for each y."""
    return xp.stack(xp.meshgrid(*(xp.linspace(*span, size) for span in window)), axis=-1).reshape(-1, 2)
