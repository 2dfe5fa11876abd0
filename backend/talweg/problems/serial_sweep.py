"""Repeats a run at many settings, one after another: on a function, or on a surface if it steps in Python."""

import numpy as np

from talweg.core.limits import PYTHON_MAP_WORK
from talweg.core.stream import Work
from talweg.problems.results import Ending
from talweg.problems.runs import optimizer_of
from talweg.problems.sweep import RaceRules, Sweep, Trials
from talweg.scene import Run

# In plain steps: a map of about ten seconds. A run costs at least as much as its calls from Python do.
_MAP_WORK, _LEAST_COST = 2**25, 2**11


class SerialSweep(Sweep):
    resolution = 33
    race_rules = RaceRules({1: ((65,), (65,))}, 3, None, "its rate", "loss", "its loss must never triple.")
    _floor = 0.0

    def passes(self, size: int) -> list[int]:
        work, least = (PYTHON_MAP_WORK, 3) if optimizer_of(self.run).runs_in_python else (_MAP_WORK, 17)
        affordable = (work / max(_LEAST_COST, self.problem.cost(self.run))) ** (1 / len(self.names))
        return [own for own in (3, 9, 17, 33, 65, 257) if own <= max(3, min(size, max(least, affordable)))]

    def trials(self, settings: np.ndarray) -> Work[Trials]:
        self._floor = (yield from self.problem.loss_scale()).floor
        return (yield from super().trials(settings))

    def _series(self, run: Run, intervals: int, budget: float) -> Work[tuple[dict[str, np.ndarray], Ending | None]]:
        """A trial's loss is measured from the floor, and a run that came to rest took the steps up to there."""
        series, ending = yield from super()._series(run, intervals, budget)
        if ending and ending["settled"] is not None:
            ending["steps"] = ending["settled"]
        return series | {"loss": series["loss"] - self._floor}, ending
