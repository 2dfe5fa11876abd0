"""Judges from a run's checkpoints so far whether it has ended, and how."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from talweg.core.status import STATUSES
from talweg.core.tracing import xp
from talweg.optimizers.base import Optimizer, Values, branch
from talweg.problems.network.regularisers import STOPPING, Stopping
from talweg.problems.network.trainer import SERIES

RUNNING = -1
# A loss this many times the first (or 1, if that is more) has diverged.
_DIVERGED = 1e6
# A run is at rest while its weights stay within this share of their length from where they end.
_REST = 1e-5
_FLAT_GRADIENT = 1e-3
# A simplex is at rest once every vertex has had this many turns in vain.
_ROUNDS = 4
_LOSS, _VALIDATION, _GRADIENT = map(SERIES.index, ("loss", "validation_loss", "gradient_norm"))
# The series before this one are measured of the weights, and so go back with them.
_OF_THE_STEP = SERIES.index("lr")


class Verdict(NamedTuple):
    # An index into `STATUSES`, or `RUNNING`.
    status: Any
    # How many of the checkpoints count, and the one whose weights the last of those takes.
    rows: Any
    last_from: Any
    # The step from which it stayed put, or -1.
    settled: Any


def _verdict(*fields: Any) -> Verdict:
    return Verdict(*(xp.asarray(each).astype(int) for each in fields))


def _code(condition: Any, status: Any, otherwise: Any) -> Any:
    return xp.where(condition, *(each if each == RUNNING else STATUSES.index(each) for each in (status, otherwise)))


def judged(
    optimizer: Optimizer, values: Values, steps: np.ndarray, table: np.ndarray, finite: np.ndarray, weights: np.ndarray
) -> Verdict:
    """Given two or more checkpoints: the step, `SERIES`, whether it is finite, and weights of each."""
    count, loss = steps.shape[0], table[:, _LOSS]
    sound = finite & (xp.abs(loss) <= _DIVERGED * xp.fmax(1, xp.abs(loss[0]).astype(float)))
    good = xp.where(sound.all(), count, xp.maximum(1, sound.argmin()))

    def stopped(stopping: Stopping) -> Verdict:
        return _stopped(steps, *stopping.stops(values, steps, table[:, _VALIDATION]), good)

    judge = partial(_verdict, _code(good < count, "diverged", RUNNING), good, good - 1, -1)
    for name, stopping in STOPPING.items():
        judge = partial(branch, values[name], partial(stopped, stopping), judge)
    verdict = judge()
    is_over = (verdict.status == RUNNING) & (steps[-1] == values["steps"])
    return branch(is_over, lambda: _at_the_end(optimizer, steps, table, weights), lambda: verdict)


def _stopped(steps: np.ndarray, is_due: np.ndarray, best: np.ndarray, good: Any) -> Verdict:
    is_due = is_due & (xp.arange(count := steps.shape[0]) < good)
    stop = is_due.argmax()
    return branch(
        is_due.any(),
        lambda: _verdict(STATUSES.index("stopped"), stop + 1, best[stop], steps[best[stop]]),
        # The best weights take the place of the first that diverged.
        lambda: _verdict(
            _code(good < count, "diverged", RUNNING),
            xp.minimum(good + 1, count),
            xp.where(good < count, best[good - 1], good - 1),
            -1,
        ),
    )


def _at_the_end(optimizer: Optimizer, steps: np.ndarray, table: np.ndarray, weights: np.ndarray) -> Verdict:
    count, loss = steps.shape[0], table[:, _LOSS]
    with np.errstate(over="ignore"):
        moving = xp.linalg.norm(weights - weights[-1], axis=1) > _REST * xp.linalg.norm(weights[-1])
    since = (moving * (xp.arange(count) + 1)).max()
    # A simplex's best vertex stands still while the others, one for each weight, take their turns.
    is_waiting = steps[-1] - steps[xp.minimum(since, count - 1)] < _ROUNDS * weights.shape[1] * bool(optimizer.vertices)
    is_moving = moving[-3:].any() | is_waiting
    # A zero gradient with hardly any fall in the loss is a plateau, such as that of a network of zeros.
    arrived = (table[-1, _GRADIENT] < _FLAT_GRADIENT) & (loss[-1] < loss[0] - 0.05 * xp.abs(loss[0]))
    status = xp.where(is_moving, STATUSES.index("max_steps"), _code(arrived, "converged", "stalled"))
    return _verdict(status, count, count - 1, xp.where(is_moving, -1, steps[xp.minimum(since, count - 1)]))


def as_reported(table: np.ndarray, verdict: Verdict, excerpt: slice) -> tuple[np.ndarray, np.ndarray]:
    """The table as it is shown, and for each row the checkpoint whose weights it holds."""
    row, column = xp.arange(table.shape[0]), np.arange(table.shape[1])
    is_excerpt = (column >= excerpt.start) & (column < excerpt.stop)
    source = xp.where(row == verdict.rows - 1, verdict.last_from, row)
    # No step led to the first checkpoint, so it shows the first step's gradient.
    table = xp.where((row[:, None] == 0) & ((column == _GRADIENT) | is_excerpt), table[1], table)
    return xp.where((column < _OF_THE_STEP) | (column >= len(SERIES)), table[source], table), source
