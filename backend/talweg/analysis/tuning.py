"""Searches for the setting that a lecturer would call tuned. It sees only arrays of trials, of any problem."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from talweg.analysis.axes import Side
from talweg.core.stream import Work
from talweg.problems.sweep import Trials

# A setting's neighbours have rates at least this factor away.
_NEIGHBOUR = 1.1
# Losses within this factor of each other are equally good.
_TIE = 1.01

# [option, trial] -> how those settings did.
Attempt = Callable[[np.ndarray], Work[Trials]]


class Search(NamedTuple):
    # The rate first.
    sides: list[Side]
    # The values of each option in a wide grid, then in a fine one around its best.
    wide: tuple[int, ...]
    fine: tuple[int, ...]
    # The fine grid's rates reach this factor to either side.
    reach: float


def choose(trials: Trials) -> int | None:
    """The best row of [candidate, neighbour] arrays, whose column 0 is the candidate itself. None if all fail.

    A candidate is as good as its worst neighbour, so neither a lucky jump nor the brink of divergence wins.
    Its own result comes next, and full ties go to the first.
    """
    loss = np.where(trials.in_sight & ~np.isnan(trials.loss), trials.loss, np.inf)
    left = np.flatnonzero(np.isfinite(loss[:, 0]))
    if not left.size:
        return None
    for among in (slice(None), slice(1)):
        worst = loss[left, among].max(axis=1)
        left = left[worst / _TIE <= worst.min()]
        slowest = trials.evaluations[left, among].max(axis=1)
        left = left[(slowest == slowest.min()) | np.isinf(worst.min())]
    return int(left[0])


def _rounded(side: Side, values: np.ndarray) -> np.ndarray:
    """To three digits, before they are tried, so that a tuned scene is easy to read and repeats its best trial."""
    flipped = side.scale == "complement"
    short = np.array([float(f"{value:.3g}") for value in (1 - values if flipped else values)])
    return np.clip((1 - short).round(10) if flipped else short, *(side.option.limits or side.range))


def _spacing(sides: list[Side], counts: tuple[int, ...]) -> list[int]:
    """The cells from a setting to its neighbours, along each side."""
    low, high = sides[0].range
    return [max(1, round((counts[0] - 1) * np.log(_NEIGHBOUR) / np.log(high / low))), *[1] * len(sides[1:])]


def _grid(sides: list[Side], counts: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Settings as [option, trial], and the trials of each [candidate, neighbour]."""
    values = [_rounded(side, side.spread(count)) for side, count in zip(sides, counts, strict=True)]
    cells, spacing = np.indices(counts).reshape(len(counts), -1), _spacing(sides, counts)
    moves = np.array(list(product(*((0, -gap, gap) for gap in spacing)))).T
    inner = cells[:, (cells[0] >= spacing[0]) & (cells[0] < counts[0] - spacing[0])]
    around = np.ravel_multi_index(tuple(inner[:, :, None] + moves[:, None]), counts, mode="clip")
    return np.array([own[cell] for own, cell in zip(values, cells, strict=True)]), around


def _around(setting: np.ndarray, sides: list[Side], counts: tuple[int, ...]) -> np.ndarray:
    """A setting and its neighbours at a grid's spacing, as [option, trial]."""
    values = []
    for value, side, count, gap in zip(setting, sides, counts, _spacing(sides, counts), strict=True):
        beside = side.at(side.position(value) + np.array([-gap, gap]) / (count - 1))
        values.append([value, *_rounded(side, np.nan_to_num(beside, nan=value))])
    return np.array(list(product(*values))).T


def _narrowed(search: Search, best: np.ndarray) -> list[Side]:
    rate, *others = search.sides
    rates = (max(best[0] / search.reach, rate.range[0]), min(best[0] * search.reach, rate.range[1]))
    sides = [rate._replace(range=rates)]
    for side, count, value in zip(others, search.wide[1:], best[1:], strict=True):
        low, high = side.at(np.clip(side.position(value) + np.array([-2, 2]) / (count - 1), 0, 1))
        sides.append(side._replace(range=(low, high)))
    return sides


def _best(attempt: Attempt, settings: np.ndarray, around: np.ndarray) -> Work[np.ndarray | None]:
    trials = yield from attempt(settings)
    winner = choose(Trials(*(column[around] for column in trials)))
    return None if winner is None else settings[:, around[winner, 0]]


def tuned_setting(search: Search, attempt: Attempt, own: np.ndarray) -> Work[np.ndarray | None]:
    """The best value of each option, or None if every trial failed. The run's `own` setting is kept unless beaten."""
    rough = yield from _best(attempt, *_grid(search.sides, search.wide))
    sides = search.sides if rough is None else _narrowed(search, rough)
    settings, around = _grid(sides, search.fine)
    present = _around(own, sides, search.fine)
    count = present.shape[1]
    return (yield from _best(attempt, np.hstack([present, settings]), np.vstack([np.arange(count), around + count])))
