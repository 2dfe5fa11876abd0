"""Maps of a function of one number: where every start ends, and where a run rests at every rate."""

from typing import NamedTuple

import numpy as np

from talweg.analysis.theory import is_linear
from talweg.core.errors import SceneError
from talweg.core.limits import MAX_WORK, PYTHON_MAP_WORK
from talweg.core.stream import SLOW, Work, collected, each
from talweg.optimizers.gradient import SGD
from talweg.problems.function.curve import Span
from talweg.problems.function.paths import merged
from talweg.problems.function.problem import FunctionProblem
from talweg.problems.function.sampling import spectrum
from talweg.problems.results import PathRows
from talweg.problems.runs import optimizer_of
from talweg.problems.sweep import Ends
from talweg.scene import Run

RESTING_POINTS = 64
STARTS, _RATES = 401, 601
# A run is taken at least this far, so that what is left of it is where it rests.
_SETTLING = 1000
_LOST = ("diverged", "escaped", "undefined", "failed")


def _whole(problem: FunctionProblem, run: Run, repeats: int) -> Work[PathRows]:
    if problem.cost(run) * repeats > MAX_WORK:
        raise SceneError("steps", "this is too much work for a map. Use fewer steps.")
    yield SLOW
    return merged((yield from collected(problem.trial_path(run, 0))))


def start_batches(problem: FunctionProblem, run: Run, span: Span) -> list[np.ndarray]:
    """A strip's starts. A run in Python has as many as its budget allows, in batches that show the progress."""
    if not optimizer_of(run).runs_in_python:
        return [np.linspace(*span, STARTS)]
    count = min(STARTS, max(9, PYTHON_MAP_WORK // 2 // problem.cost(run)))
    return np.array_split(np.linspace(*span, count), min(count, 25))


def rate_counts(problem: FunctionProblem, run: Run) -> list[int]:
    """The rates in each pass of the map of resting places."""
    if not optimizer_of(run).runs_in_python:
        return [_RATES]
    cost = problem.changed(steps=max(problem.scene.steps, _SETTLING)).cost(run)
    last = min(_RATES, max(9, PYTHON_MAP_WORK // 2 // cost))
    return sorted({max(9, last // share) for share in (27, 9, 3, 1)})


def start_ends(problem: FunctionProblem, run: Run, starts: np.ndarray) -> Work[Ends]:
    ends = []
    for start in starts.tolist():
        rows = yield from _whole(problem, run.changed(start=[start]), len(starts))
        ending, last = rows["ending"], {name: rows["series"][name][-1] for name in ("x", "loss")}
        assert ending is not None
        ends.append(
            Ends.of_one(ending["status"], ending["steps"] if ending["settled"] is None else ending["settled"], last)
        )
    return Ends.joined(ends)


class RestingPlaces(NamedTuple):
    rates: np.ndarray
    # [rate, point]
    places: np.ndarray
    limit: float


def resting_places(problem: FunctionProblem, run: Run, rates: Span | None, count: int = _RATES) -> Work[RestingPlaces]:
    """By default the rates run from 0 to a little past the first at which the run leaves the domain."""
    x, longer = problem.shape().x, problem.changed(steps=max(problem.scene.steps, _SETTLING))

    def last_places(rate: float) -> Work[np.ndarray]:
        rows = yield from _whole(longer, run.changed(lr=rate), count)
        is_lost = rows["ending"] is not None and rows["ending"]["status"] in _LOST
        return np.full(RESTING_POINTS, np.nan) if is_lost else rows["series"]["x"][-RESTING_POINTS:]

    if rates is None:
        tried = np.geomspace(*problem.options(optimizer_of(run))["lr"].range, min(101, 3 * count))
        ends = np.array((yield from each(map(last_places, tried.tolist()))))
        is_held = ((ends >= x[0]) & (ends <= x[-1])).all(axis=1)
        is_past = ~is_held & np.logical_or.accumulate(is_held)
        rates = 0.0, float(tried[np.argmax(is_past) if is_past.any() else -1])
    spread = np.linspace(*rates, count + 1)[1:]
    places, limit = np.array((yield from each(map(last_places, spread.tolist())))), np.nan
    is_plain = is_linear(run, []) and not run.options["weight_decay"]
    still = np.flatnonzero(np.ptp(places, axis=1) < 1e-9 * np.ptp(x))
    if optimizer_of(run) is SGD and is_plain and len(still):
        # A larger rate may throw the run into another well, so it is the last before the first unrest that counts.
        last = still[np.argmax(np.diff(still, append=0) != 1)]
        (curvature,) = yield from spectrum(problem.inputs, places[last, -1:])
        limit = 2 / curvature if curvature > 0 else np.nan
    return RestingPlaces(spread, places, float(limit))
