"""Whether a run meets a goal. The page has `judged` too, translated by `tools/generate_verdict.py`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from talweg.core.tracing import xp
from talweg.problems.results import RunResult
from talweg.scene import Scene
from talweg.scene.goal import Goal

# What `judged` reads. A number or a series that is lacking is NaN.
NUMBERS = ("loss", "test_loss", "test_accuracy", "radius", "within", "counts_evaluations", "stay")
SERIES = ("loss", "average_loss", "test_loss", "test_accuracy", "distance", "step", "evaluations")
# Endings after which a run stays nowhere.
LOST = ("diverged", "escaped", "undefined", "failed")
# An accuracy is a float32, in which 95 of 100 is just under 0.95.
_ROUNDING = 1e-6


class Verdict(NamedTuple):
    is_met: Any
    # The step from which it is met.
    step: Any
    # The step at which the verdict is certain. Infinite while that lies past the rows so far.
    decided: Any
    # What was held against the target: the best within the budget or, if it must stay, the worst from there on.
    reached: Any


def _either(first: Any, otherwise: Any) -> Any:
    return xp.where(xp.isnan(first), otherwise, first)


def judged(goal: Mapping[str, Any], series: Mapping[str, Any], has_ended: Any, is_lost: Any) -> Verdict:
    """Of a run's rows so far. A run that keeps a Polyak average answers with that average's loss."""
    row = xp.arange(series["loss"].shape[0])
    step, stays = _either(series["step"], row), goal["stay"] != 0
    values, target = _either(series["average_loss"], series["loss"]), goal["loss"]
    for name, measure in (("test_loss",) * 2, ("test_accuracy",) * 2, ("radius", "distance")):
        values, target = xp.where(xp.isnan(goal[name]), values, series[measure]), _either(goal[name], target)
    # From here on, lower is better.
    sign = xp.where(xp.isnan(goal["test_accuracy"]), 1, -1)
    values, target = _either(sign * values, np.inf), sign * target + _ROUNDING * (sign < 0)

    is_late = xp.where(goal["counts_evaluations"] != 0, series["evaluations"], step) > goal["within"]
    budget_ends = xp.where(is_late, 0, step).max()
    best = xp.where(is_late, np.inf, values).min()
    worst = xp.where(is_lost != 0, np.inf, xp.where(step < budget_ends, -np.inf, values).max())
    reached = xp.where(stays, worst, best)
    is_met = (reached <= target) & (~stays | (has_ended != 0))

    last_miss = xp.where(stays & (values > target), step, -1).max()
    first = xp.where((values <= target) & (step > last_miss), step, np.inf).min()
    end = xp.where(has_ended != 0, step.max(), np.inf)
    decided = xp.where(stays, end, xp.where(is_met, first, xp.where(is_late.any(), budget_ends, end)))
    return Verdict(is_met, first, decided, sign * reached)


def verdict_of(goal: Goal, run: RunResult) -> Verdict:
    given = vars(goal) | {"counts_evaluations": goal.counting == "evaluations"}
    series = {name: getattr(run, name, None) for name in SERIES}
    if goal.minimum:
        series["distance"] = np.linalg.norm(getattr(run, "path") - goal.minimum, axis=1)  # noqa: B009
    else:
        given["radius"] = None
    numbers = {name: np.float64(given[name]) for name in NUMBERS}
    rows = {name: np.broadcast_to(np.asarray(values, float), run.loss.shape) for name, values in series.items()}
    return Verdict(*(each.item() for each in judged(numbers, rows, np.True_, np.bool_(run.status in LOST))))


def best_run(scene: Scene, runs: Sequence[RunResult]) -> tuple[RunResult, Verdict] | None:
    """The first run to meet the goal, or else the nearest. A recorded run could hold anything, and never counts."""
    if (goal := scene.goal) is None:
        return None
    sign = -1 if goal.target == "test_accuracy" else 1
    found = [(run, verdict_of(goal, run)) for own, run in zip(scene.runs, runs, strict=True) if not own.is_recorded]
    return min(
        found, key=lambda pair: (pair[1].step if pair[1].is_met else np.inf, sign * pair[1].reached), default=None
    )


def has_passed(scene: Scene, runs: Sequence[RunResult]) -> bool | None:
    """None if there is no goal."""
    best = best_run(scene, runs)
    return None if scene.goal is None else best is not None and best[1].is_met
