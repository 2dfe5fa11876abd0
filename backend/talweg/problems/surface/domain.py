"""Chooses a domain that shows a function's minimum and the features around it. It only samples the loss."""

import math
import sys
from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np

from talweg.core.limits import MAX_COORDINATE
from talweg.problems.surface.loss_function import Domain, LossFunction
from talweg.problems.surface.survey import Point, Sliders

# Points [..., 2] to their losses [...], which are NaN where there is no value.
Sampler = Callable[[np.ndarray], np.ndarray]

# The half-width of the usual domain, and the sizes of feature that it shows well enough.
_USUAL = 3.0
_ORDINARY = (0.03, 30.0)
# What keeps falling this far out has no minimum.
_FAR = 1e9
_MAX_STEPS = 60
# Multiples of a step that a line search tries, and distances at which a minimum's walls are measured.
_MULTIPLES = 2.0 ** np.arange(-40, 12, 0.5)
_DISTANCES = np.geomspace(1e-10, 10 * _FAR, 321)


@lru_cache(maxsize=64)
def good_domain(loss_function: LossFunction, sliders: Sliders) -> Domain:
    def loss(points: np.ndarray) -> np.ndarray:
        return loss_function.sample(dict(sliders), points[..., 0], points[..., 1])

    with np.errstate(all="ignore"):
        minimum = _minimum(loss)
        centre, reach = _around_landmark(loss) if minimum is None else _around_minimum(loss, minimum)
        return rounded_domain(*_defined_part(loss, centre - reach, centre + reach))


def including(domain: Domain, point: Point) -> Domain:
    """The domain, widened if need be to hold the point with some room around it."""
    low, high = np.transpose(domain)
    if np.all((low <= point) & (point <= high)):
        return domain
    room = 0.1 * (np.maximum(high, point) - np.minimum(low, point))
    return rounded_domain(np.where(point < low, point - room, low), np.where(point > high, point + room, high))


def _grid(across: np.ndarray, up: np.ndarray) -> np.ndarray:
    """[point, 2], nearest the origin first, so that a tie goes to the nearest."""
    points = np.stack(np.meshgrid(across, up), axis=-1).reshape(-1, 2)
    return points[np.argsort(np.hypot(*points.T), kind="stable")]


def _box(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return _grid(*np.linspace(low, high, 63).T)


_USUAL_GRID = _box(np.full(2, -_USUAL), np.full(2, _USUAL))


_AROUND = np.moveaxis(np.mgrid[-1:2, -1:2], 0, -1)


@cache
def _everywhere() -> np.ndarray:
    """Points at every scale, and closer together at the scales that people use most."""
    sizes = np.geomspace(1e-9, 10 * _FAR, 39)
    axis = np.concatenate([-sizes, [0], sizes])
    return np.concatenate([*(_box(np.full(2, -size), np.full(2, size)) for size in (30, 300)), _grid(axis, axis)])


def _comparable(losses: np.ndarray) -> np.ndarray:
    """Infinite where there is no value, and never minus infinity."""
    return np.fmin(np.maximum(losses, -sys.float_info.max), np.inf)


def _lowest(loss: Sampler, points: np.ndarray) -> tuple[np.ndarray, float]:
    losses = _comparable(loss(points))
    return points[np.argmin(losses)], float(losses.min())


def _newton_step(loss: Sampler, point: np.ndarray, spacing: np.ndarray, *, downhill: bool) -> np.ndarray:
    """From differences. `downhill` takes each curvature by its size, so that a saddle repels."""
    f = loss(point + spacing * _AROUND)
    if not np.isfinite(f).all():
        return np.zeros(2)
    f = (f - f[1, 1]) / (np.abs(f).max() or 1)
    mixed = (f[2, 2] - f[2, 0] - f[0, 2] + f[0, 0]) / 4
    curvatures, axes = np.linalg.eigh([[f[2, 1] + f[0, 1], mixed], [mixed, f[1, 2] + f[1, 0]]])
    slopes = axes.T @ [f[2, 1] - f[0, 1], f[1, 2] - f[1, 0]] / 2
    steps = slopes / (np.abs(curvatures) if downhill else curvatures)
    return -spacing * (axes @ np.where(np.abs(curvatures) > 1e-14, steps, 0))


def _descend(loss: Sampler, point: np.ndarray) -> tuple[np.ndarray, float]:
    """The bottom of the point's own basin, by line searches along Newton's step, the axes and the diagonals."""
    height, before = float(loss(point)), [point, point]
    for _ in range(_MAX_STEPS):
        size = np.abs(point).max() or 1.0
        sizes = np.where(point == 0, size, np.abs(point))
        newton = _newton_step(loss, point, 1e-3 * np.maximum(sizes, 1e-3 * size), downhill=True)
        straight = np.array([(sizes[0], 0), (0, sizes[1]), (size, size), (size, -size)])
        ways = np.concatenate([[newton, point - before[-2]], straight, -straight])
        # Laid out with x and y apart, which is several times as fast to compute with.
        lines = (point[:, None, None] + ways.T[:, :, None] * _MULTIPLES).transpose(1, 2, 0)
        losses = _comparable(loss(lines))
        # A line ends where it first climbs by more than rounding.
        climbs = losses > np.minimum.accumulate(losses, axis=1) + 1e-12 * abs(height)
        losses[np.logical_or.accumulate(climbs, axis=1)] = np.inf
        gains = height - losses.min(axis=1)
        if not gains.max() > 1e-14 * abs(height) or size > _FAR:
            break
        line = np.argmax(gains >= 0.9 * gains.max())
        before.append(point)
        point, height = lines[line, np.argmin(losses[line])], float(losses[line].min())
        if np.all(np.abs(point - before[-1]) <= 1e-7 * sizes) or np.abs(point).max() < 1e-12:
            break
    return point, height


def _minimum(loss: Sampler) -> np.ndarray | None:
    """The minimum below the usual domain, or a clearly lower one elsewhere."""
    point, height = _descend(loss, _lowest(loss, _USUAL_GRID)[0])
    losses = loss(_USUAL_GRID)
    spread = np.ptp(losses[np.isfinite(losses)]) if np.isfinite(losses).any() else 0
    central, level = _descend(loss, np.zeros(2))
    if level <= height + 1e-9 * abs(height):
        point, height = central, level
    other, lower = _lowest(loss, _everywhere())
    if np.abs(other).max() < _FAR / 10 and not lower >= height - 0.1 * spread:
        point, height = _descend(loss, other)
    if not np.isfinite(height) or np.abs(point).max() > _FAR:
        return None
    # A coordinate that is as good at 0 is 0.
    point = _lowest(loss, point * np.array([(0, 0), (0, 1), (1, 0), (1, 1)]))[0]
    if np.abs(point).max() < 0.95 * _USUAL:
        return point
    # If it is no higher twice as far out, this is a slope that levels off, or one of many equal minima.
    beyond, level = _descend(loss, 2 * point)
    goes_on = np.hypot(*beyond) > 1.3 * np.hypot(*point) and level <= height + 1e-9 * min(spread or 1, 1 + abs(height))
    return None if goes_on else point


def _around_minimum(loss: Sampler, minimum: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The centre and the half-widths of a view."""
    sides = minimum + _DISTANCES[:, None] * np.array([np.eye(2), -np.eye(2)])[:, :, None]
    # [axis, distance]: how much higher the loss is there, and the highest wall so far.
    rise = np.fmax(*loss(sides)) - loss(minimum)
    walls = np.fmax.accumulate(np.fmax(rise, 0), axis=1)

    def distance_to(heights: np.ndarray) -> np.ndarray:
        return _DISTANCES[np.argmax(walls >= heights[:, None], axis=1)]

    def is_ordinary(sizes: np.ndarray) -> np.ndarray:
        return (_ORDINARY[0] < sizes) & (sizes < _ORDINARY[1])

    usual, offset = (np.zeros(2), np.full(2, _USUAL)), np.abs(minimum).max()
    # A well in a plain, or one of a row of wells, has a width of its own. A pole has next to none.
    depths, widths = walls[:, -1], 4 * distance_to(walls[:, -1] / 2)
    is_well = np.isfinite(rise[:, -1]) & (depths < 1.01 * walls[:, -40]) & (widths > max(1e-8, 1e-5 * offset))
    if is_well.any():
        missed = _lowest(loss, _USUAL_GRID)[1] - loss(minimum)
        is_seen = offset < _USUAL or (offset < 1.1 * _USUAL and missed < 0.01 * depths[is_well].max())
        if is_seen and is_ordinary(widths[is_well]).all():
            return usual
        return minimum, np.where(is_well, widths, np.maximum(1.5 * np.abs(minimum), _USUAL))
    has_hills = np.any((rise < 0.9 * walls) & is_ordinary(_DISTANCES))
    if offset < 0.95 * _USUAL and (has_hills or not 1e-9 < offset < 0.01):
        return usual
    # Both axes get one scale, unless the walls along them are out of all proportion.
    reach, main = 1.5 * offset, np.argmax(np.abs(minimum))
    matched = distance_to(np.full(2, np.interp(reach, _DISTANCES, walls[main])))
    apart = (np.abs(np.log10(matched / reach)) > 1.9) & (matched > _DISTANCES[0])
    mirrored = _lowest(loss, minimum * np.array([(-1, -1), np.where(np.arange(2) == main, -1, 1)]))[1]
    centre = np.zeros(2) if mirrored < loss(np.zeros(2)) else minimum
    return centre, np.where(apart, np.maximum(matched, 1.5 * np.abs(minimum)), reach)


def _around_landmark(loss: Sampler) -> tuple[np.ndarray, np.ndarray]:
    """With no minimum: the nearest place that has a value, or the saddle or the peak of a quadratic."""
    centre = np.zeros(2)
    if np.isnan(loss(_USUAL_GRID)).all():
        points = _everywhere()
        defined = points[~np.isnan(loss(points))]
        centre = defined[np.argmin(np.hypot(*defined.T))] if len(defined) else centre
    else:
        step = _newton_step(loss, centre, np.ones(2), downhill=False)
        again = _newton_step(loss, step, np.full(2, 0.1 * np.abs(step).max()), downhill=False)
        bends = _newton_step(loss, 2 * step, np.ones(2), downhill=False)
        if np.abs([again, bends + step]).max() < 0.01 * np.abs(step).max() < 0.01 * _FAR:
            centre = step
    offset = np.abs(centre).max()
    return (centre, np.full(2, 1.5 * offset)) if offset > 0.95 * _USUAL else (np.zeros(2), np.full(2, _USUAL))


def _defined_part(loss: Sampler, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Cut off each side where a good part of the view has no value."""
    points = np.stack(np.meshgrid(*np.linspace(low, high, 63).T), axis=-1)
    defined, cell = points[~np.isnan(loss(points))], (high - low) / 62
    if len(defined) in (0, points[..., 0].size):
        return low, high
    first, last = defined.min(axis=0) - cell, defined.max(axis=0) + cell
    # Logarithms and roots end at 0 exactly.
    first = np.where((first < 1e-9 * cell) & (first > -1.01 * cell) & (last > 3 * cell), 0, first)
    last = np.where((last > -1e-9 * cell) & (last < 1.01 * cell) & (first < -3 * cell), 0, last)
    return np.where(first > low + 5 * cell, first, low), np.where(last < high - 5 * cell, last, high)


def rounded_domain(low: np.ndarray, high: np.ndarray) -> Domain:
    """Outwards, to numbers that a person would type."""

    def span(low: float, high: float) -> tuple[float, float]:
        unit = 10.0 ** math.floor(math.log10(max(high - low, 1e-9 * abs(high)) / 4))
        ends = math.floor(low / unit + 1e-3) * unit, math.ceil(high / unit - 1e-3) * unit
        first, last = (float(f"{min(max(end, -MAX_COORDINATE), MAX_COORDINATE):.12g}") for end in ends)
        return first, max(last, first + unit)

    return span(low[0], high[0]), span(low[1], high[1])
