"""Where every start on a surface ends."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from talweg.core.limits import PYTHON_MAP_WORK
from talweg.core.stream import Work, each
from talweg.problems.outcomes import Minima
from talweg.problems.runs import optimizer_of
from talweg.problems.surface.budget import largest_size, passes
from talweg.problems.surface.inputs import domain_of
from talweg.problems.surface.kernel import START
from talweg.problems.surface.problem import SurfaceProblem
from talweg.problems.surface.tiles import Tiler, tiler
from talweg.problems.sweep import Ends
from talweg.scene.base import Window


class Tile(NamedTuple):
    run: int
    size: int
    cells: np.ndarray


class StartGrid(NamedTuple):
    window: Window
    minima: Minima
    # By the run's index.
    tilers: dict[int, Tiler]

    def sides(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        return np.linspace(*self.window[0], size), np.linspace(*self.window[1], size)

    def tiles(self, run: int, size: int) -> Iterator[Tile]:
        return (Tile(run, size, cells) for cells in self.tilers[run].tiles(size * size))

    def compute(self, tile: Tile) -> tuple[Ends, np.ndarray]:
        """How its runs end, and their outcomes."""
        (x, y), rows = self.sides(tile.size), tile.cells // tile.size
        ends = self.tilers[tile.run].compute(x[tile.cells - rows * tile.size], y[rows])
        return ends, self.minima.outcomes(ends)


def python_size(problem: SurfaceProblem, runs: Sequence[int], work: int = PYTHON_MAP_WORK) -> int:
    """The starts along a side that this much work allows to those of the runs that step in Python."""
    own = (run for run in map(problem.scene.runs.__getitem__, runs) if optimizer_of(run).runs_in_python)
    return max(2, largest_size(sum(map(problem.cost, own)), 2, work))


def run_passes(problem: SurfaceProblem, resolution: int, runs: Sequence[int]) -> dict[int, list[int]]:
    """The size of each pass, by run. Runs in Python have a budget of their own, and leave the others' maps fine."""
    compiled = [index for index in runs if not optimizer_of(problem.scene.runs[index]).runs_in_python]
    usual = passes(resolution, sum(problem.cost(problem.scene.runs[index]) for index in compiled), 2)
    last = min(resolution, python_size(problem, runs))
    slow = sorted({min(3, last), last} | {size for size in (last // 2, last // 4) if size > 5})
    return {index: usual if index in compiled else slow for index in runs}


def start_grid(problem: SurfaceProblem, window: Window | None, runs: Sequence[int]) -> Work[StartGrid]:
    """Over the window, or else the domain."""
    scene, minima = problem.scene, (yield from problem.minima())
    tilers = yield from each(tiler(scene, scene.runs[index], START) for index in runs)
    return StartGrid(window or domain_of(scene), minima, dict(zip(runs, tilers, strict=True)))
