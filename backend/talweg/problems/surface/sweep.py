"""Repeats a run on a surface at thousands of settings at once, on every core."""

import numpy as np

from talweg.core.parallel import at_once, in_parallel
from talweg.core.stream import Stream, Work, ready
from talweg.problems.surface.budget import passes, work_limits
from talweg.problems.surface.tiles import tiler
from talweg.problems.surface.trials import trials
from talweg.problems.sweep import Ends, RaceRules, Sweep, Trials


class SurfaceSweep(Sweep):
    resolution = 256
    race_rules = RaceRules(
        grids={1: ((512,), (1024,)), 2: ((64, 8), (64, 16))},
        reach=20,
        # Wide enough for a typed formula of any usual scale.
        rates=(1e-12, 1e6),
        tuned="its one or two main sliders",
        loss="loss",
        sight="its path must stay in sight. If the ground falls on past the edge, the first below all in view wins.",
    )

    def most_runs(self, samples: np.ndarray) -> Work[float]:
        return ready(work_limits()[0] / self.problem.cost(self.run))

    def passes(self, size: int) -> list[int]:
        return passes(size, self.problem.cost(self.run), len(self.names))

    def ends(self, settings: np.ndarray) -> Stream[Ends]:
        tiles = yield from tiler(self.problem.scene, self.run, self.names)
        yield from in_parallel(lambda cells: tiles.compute(*settings[:, cells]), tiles.tiles(settings.shape[1]))

    def first_ends(self, settings: np.ndarray) -> Work[Ends]:
        """With no chance to stop it, so that it arrives even during a steady drag."""
        tiles = yield from tiler(self.problem.scene, self.run, self.names)
        return Ends.joined(at_once(lambda cells: tiles.compute(*settings[:, cells]), tiles.tiles(settings.shape[1])))

    def trials(self, settings: np.ndarray) -> Work[Trials]:
        scale = yield from self.problem.loss_scale()
        return (yield from trials(self.problem.scene, self.run, self.names, settings, scale))
