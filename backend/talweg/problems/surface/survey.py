"""Chooses a start and learning rates from the lie of the land.

It reads one grid of losses and compiles no program, so checking a scene stays cheap.
"""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from talweg.problems.surface.loss_function import Domain, LossFunction

Point = tuple[float, float]
Sliders = tuple[tuple[str, float], ...]

_SIZE = 96
# Candidate starts, as shares of the domain. None is on an axis of symmetry.
_CANDIDATES = np.array([(0.13, 0.71), (0.87, 0.73), (0.16, 0.21), (0.85, 0.27), (0.11, 0.55), (0.56, 0.89)])
# Gradient descent's longest step, in domain widths, so that the race can be watched.
_STRIDE = 0.04
# The rules that normalise their steps want a rate in proportion to the domain.
_RATE_PER_WIDTH = {
    **dict.fromkeys(("adam", "adamw", "adamp", "nadam", "random_search"), 0.02),
    **dict.fromkeys(("rmsprop", "lion", "sophia"), 0.005),
    **dict.fromkeys(("adagrad", "schedule_free"), 0.06),
    "adadelta": 0.5,
}
# The other optimizers find their own scale.
NEED_RATES = frozenset({*_RATE_PER_WIDTH, "sgd", "momentum", "nesterov", "radam"})


class Survey(NamedTuple):
    """Flat arrays with an entry for each node of the grid. NaN where the loss, or a neighbour's, has no value."""

    points: np.ndarray
    slope: np.ndarray
    # The Hessian's largest eigenvalue by size.
    sharpness: np.ndarray
    # The neighbour that is most steeply downhill, or the node itself.
    below: np.ndarray

    def route(self, nodes: np.ndarray) -> np.ndarray:
        """[step, node]: the way down from each node."""
        route = [nodes]
        while np.any(self.below[route[-1]] != route[-1]):
            route.append(self.below[route[-1]])
        return np.array(route)

    def nearest(self, point: Point | np.ndarray) -> int:
        """The nearest node that has a value."""
        extent = self.points[-1] - self.points[0]
        across, up = (self.points[:_SIZE, 0] - point[0]) / extent[0], (self.points[::_SIZE, 1] - point[1]) / extent[1]
        if np.isfinite(self.sharpness[node := np.abs(up).argmin() * _SIZE + np.abs(across).argmin()]):
            return int(node)
        return int(np.argmin(np.where(np.isfinite(self.sharpness), np.hypot(across, up[:, None]).ravel(), np.inf)))


@lru_cache(maxsize=16)
def survey(loss_function: LossFunction, sliders: Sliders, domain: Domain) -> Survey:
    dx, dy = np.ptp(domain, axis=1) / _SIZE
    cells = np.arange(-1, _SIZE + 1) + 0.5
    x, y = np.meshgrid(domain[0][0] + dx * cells, domain[1][0] + dy * cells)
    loss = loss_function.sample(dict(sliders), x, y)

    def at(across: int, up: int, grid: np.ndarray = loss) -> np.ndarray:
        return grid[1 + up : 1 + up + _SIZE, 1 + across : 1 + across + _SIZE].ravel()

    with np.errstate(all="ignore"):
        a, c = (at(1, 0) - 2 * at(0, 0) + at(-1, 0)) / dx**2, (at(0, 1) - 2 * at(0, 0) + at(0, -1)) / dy**2
        b = (at(1, 1) - at(1, -1) - at(-1, 1) + at(-1, -1)) / (4 * dx * dy)
        slope = np.hypot((at(1, 0) - at(-1, 0)) / (2 * dx), (at(0, 1) - at(0, -1)) / (2 * dy))
        sharpness = np.abs(a + c) / 2 + np.hypot((a - c) / 2, b)
        moves = [(0, 0), *((i, j) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j)]
        usable = np.full_like(loss, np.inf)
        usable[1:-1, 1:-1] = np.where(np.isfinite(sharpness), at(0, 0), np.inf).reshape(_SIZE, _SIZE)
        drops = np.array([(at(0, 0) - at(i, j, usable)) / (math.hypot(i * dx, j * dy) or 1) for i, j in moves])
    shifts = np.array([i + j * _SIZE for i, j in moves])
    below = np.arange(_SIZE**2) + shifts[np.argmax(np.where(drops > 0, drops, 0), axis=0)]
    return Survey(np.column_stack([at(0, 0, x), at(0, 0, y)]), slope, sharpness, below)


@lru_cache(maxsize=64)
def good_start(loss_function: LossFunction, sliders: Sliders, domain: Domain) -> Point:
    """The candidate with the longest way down."""
    land, low, extent = survey(loss_function, sliders, domain), np.array(domain)[:, 0], np.ptp(domain, axis=1)
    route = land.route(np.array([land.nearest(low + share * extent) for share in _CANDIDATES]))
    lengths = np.linalg.norm(np.diff(land.points[route] / extent, axis=0), axis=-1).sum(axis=0)
    # A start high on a steep wall would force a rate at which nothing else moves.
    steepness = np.log10(np.nan_to_num(land.sharpness[route[0]]) + 1e-6 * np.nan_to_num(land.sharpness).max() + 1e-300)
    best = route[0, np.argmax((lengths - 0.4 * steepness).round(6))]
    point = land.points[best] if np.isfinite(land.sharpness[best]) else low + _CANDIDATES[0] * extent
    x, y = (round(float(point[axis]), 2 - math.floor(math.log10(extent[axis]))) for axis in (0, 1))
    return x, y


@lru_cache(maxsize=64)
def good_rates(loss_function: LossFunction, sliders: Sliders, domain: Domain, start: Point) -> Mapping[str, float]:
    """Gradient descent gets half its stability limit on the way down from the start, or less."""
    land, width = survey(loss_function, sliders, domain), float(np.ptp(domain, axis=1).min())
    route = land.route(np.array([land.nearest(start)]))[:, 0]

    def worst(values: np.ndarray) -> float:
        # The last tenth is left out, or one pole at the bottom would stop the whole race.
        return float(np.maximum(values[route[0]], np.quantile(values[route], 0.9, method="lower")))

    limit = max(worst(land.sharpness), worst(land.slope) / (_STRIDE * width))
    return rates_for(1 / limit if 0 < limit < math.inf else 0.01, width)


@lru_cache(maxsize=64)
def rates_for(descent: float, width: float) -> Mapping[str, float]:
    """From gradient descent's rate, and the width of the ground to be crossed."""
    rates = {name: share * width for name, share in _RATE_PER_WIDTH.items()}
    rates |= {"sgd": descent, "momentum": descent / 3, "nesterov": descent / 3}
    # RAdam begins with plain momentum.
    rates["radam"] = min(descent, rates["adam"])
    return {name: float(f"{min(max(rate, 1e-300), 1e7):.1e}") for name, rate in rates.items()}
