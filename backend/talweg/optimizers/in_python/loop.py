"""The one loop that steps an optimizer in Python, on any problem."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from talweg.core.generators import Generators
from talweg.optimizers.in_python.faults import Fault, fault_of
from talweg.optimizers.in_python.rule import BoundRule, Instance, Layout, Objective

# The loop hands back after this long, so that a newer request can stop it.
_SECONDS = 0.06


class Losses(NamedTuple):
    """A problem's side of some steps. Each function takes the step's index among them, and the point that it leaves."""

    # (..., point) -> the loss, the scheduled rate, and then the gradient
    at: Callable[[int, np.ndarray, np.ndarray], np.ndarray]
    # (..., point, vector) -> the Hessian there times the vector. For a rule that `needs_hessian`.
    times_hessian: Callable[[int, np.ndarray, np.ndarray, np.ndarray], np.ndarray]
    # (..., point) -> the nearest that is allowed
    constrained: Callable[[int, np.ndarray, np.ndarray], np.ndarray] | None = None


class Steps(NamedTuple):
    # [step, parameter]: the point that each reached, and the gradient evaluations spent by then.
    points: np.ndarray
    evaluations: np.ndarray


class Loop:
    def __init__(self, bound: BoundRule, start: np.ndarray, layout: Layout, seed: int) -> None:
        self._bound, self._start, self._layout = bound, start, layout
        self._generators = Generators(seed)
        self.instance: Instance | None = None
        self._rate = dict(bound.values)["lr"]
        self._evaluations = 0
        # What ended the run, if the code has raised an error.
        self.fault: Fault | None = None

    def take(self, most: int, losses: Losses, seconds: float = _SECONDS) -> Steps:
        """At least one step, unless there is a fault. From a point with no finite loss, all the rest are NaN."""
        points: list[np.ndarray] = []
        spent: list[int] = []
        end = time.perf_counter() + seconds

        def at(point: np.ndarray) -> tuple[float, np.ndarray]:
            self._evaluations += 1
            found = losses.at(len(points), origin, point)
            return found.item(0), found[2:]

        objective = Objective(at, lambda point, vector: losses.times_hessian(len(points), origin, point, vector))
        with self._generators.lent(), np.errstate(all="ignore"):
            try:
                instance = self.instance or self._bound.rule.begin(self._start, self._layout, dict(self._bound.values))
                self.instance = instance
                for index in range(most):
                    origin = instance.point
                    found = losses.at(index, origin, origin)
                    self._evaluations += 1
                    if not math.isfinite(loss := found.item(0)):
                        points += [np.full_like(origin, np.nan)] * (most - index)
                        spent += [self._evaluations] * (most - index)
                        break
                    # Only a schedule sets the rate again, since a rule may change its own.
                    if (rate := found.item(1)) != found.dtype.type(self._rate):
                        instance.set_rate(rate)
                        self._rate = rate
                    instance.step(loss, found[2:], objective)
                    if losses.constrained:
                        instance.move_to(losses.constrained(index, origin, instance.point))
                    points.append(instance.position())
                    spent.append(self._evaluations)
                    if time.perf_counter() > end:
                        break
            except (Exception, SystemExit) as error:
                self.fault = fault_of(error)
        return Steps(np.array(points, self._start.dtype).reshape(-1, self._start.size), np.array(spent, float))
