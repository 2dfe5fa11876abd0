"""How one run ends at every setting of one or two of its options."""

from typing import NamedTuple

import numpy as np

from talweg.analysis.axes import Side, sides
from talweg.core.stream import Work
from talweg.problems import Problem
from talweg.problems.runs import live_run
from talweg.problems.sweep import Sweep
from talweg.scene import Run
from talweg.scene.maps import Axis


class Hypergrid(NamedTuple):
    run: Run
    sides: list[Side]
    sweep: Sweep

    @classmethod
    def of(cls, problem: Problem, index: int, axes: list[Axis]) -> "Hypergrid":
        """With no axes, over the run's main options."""
        run = live_run(problem.scene, index)
        found = sides(problem, run, axes)
        return cls(run, found, problem.sweep(run, tuple(side.option.name for side in found)))

    def settings(self, size: int) -> np.ndarray:
        """[option, cell], with the first option running fastest."""
        return np.array(np.meshgrid(*(side.cells(size) for side in self.sides))).reshape(len(self.sides), -1)

    def largest_size(self) -> Work[int]:
        """The cells along each side that the limit on work allows, going by the middle and the edges."""
        return max(3, int((yield from self.sweep.most_runs(self.settings(3))) ** (1 / len(self.sides))))
