"""The fair race: tunes every run with the same trials and gradient evaluations, by the same rule."""

import math
from typing import NamedTuple

import numpy as np
from typing_extensions import TypedDict

from talweg.analysis.axes import Side
from talweg.analysis.tuning import Search, tuned_setting
from talweg.core.errors import SceneError
from talweg.core.status import Status
from talweg.core.stream import SLOW, Stream, Work, each, reporting
from talweg.problems import Problem
from talweg.problems.runs import optimizer_of
from talweg.problems.sweep import Sweep
from talweg.scene import Run, Scene


class TunedRun(TypedDict):
    # The tuned options alone. Empty, and the run unchanged, if it is recorded or every trial failed.
    options: dict[str, float]
    status: Status
    loss: float
    steps: int


class RaceResult(TypedDict):
    scene: Scene
    runs: list[TunedRun]
    trials: int
    # Sentences to show.
    budget: str
    objective: str


class Race(NamedTuple):
    problem: Problem

    @property
    def sweep_type(self) -> type[Sweep]:
        """One for all the runs, or the race would not be fair."""
        return self.problem.sweep_for(*self.problem.scene.live_runs)

    @property
    def trials(self) -> int:
        return sum(map(math.prod, self.sweep_type.race_rules.grids[1]))

    def settings(self) -> Stream[dict[str, float] | float]:
        """The best options of each run in turn. Where trials are slow, also the share of the run's that are done."""
        problem, runs = self.problem, self.problem.scene.live_runs
        sweeps = (self.sweep_type(problem, run, ("lr",)) for run in runs)
        most = yield from each(sweep.most_runs(np.array([[sweep.run.options["lr"]]])) for sweep in sweeps)
        if sum(self.trials / count for count in most) > 1:
            raise SceneError("steps", f"{self.trials:,} trials of each run are too much work. Use fewer steps or runs.")
        for run in problem.scene.runs:
            yield SLOW
            if run.is_recorded:
                yield {}
                continue
            yield from self._tuned(run)

    def _tuned(self, run: Run) -> Stream[dict[str, float] | float]:
        search = self._search(run)
        names = tuple(side.option.name for side in search.sides)
        own, sweep = np.array([run.options[name] for name in names], float), self.sweep_type(self.problem, run, names)
        best = yield from reporting(tuned_setting(search, sweep.trials, own), lambda: min(1, sweep.tried / self.trials))
        yield {} if best is None else dict(zip(names, best.tolist(), strict=True))

    def result(self, settings: list[dict[str, float]]) -> Work[RaceResult]:
        scene, rules = self.problem.scene, self.sweep_type.race_rules
        runs = [run.changed(**own) for run, own in zip(scene.runs, settings, strict=True)]
        tuned = self.problem.changed(runs=runs).with_runs(scene.steps)
        return RaceResult(
            scene=tuned.scene,
            runs=[
                TunedRun(
                    options=options,
                    status=ran.status,
                    loss=float(ran.loss[-1]),
                    steps=ran.steps if ran.settled is None else ran.settled,
                )
                for options, ran in zip(settings, (yield from tuned.results()), strict=True)
            ],
            trials=self.trials,
            budget=f"{self.trials:,} trials of {scene.steps:,} gradient evaluations for each run, over {rules.tuned}. "
            "Line searches and Hessians count.",
            objective=f"The lowest {rules.loss} held through the last tenth wins, then the fewest evaluations to reach "
            f"it. A setting counts as its worst neighbour, and {rules.sight}",
        )

    def _search(self, run: Run) -> Search:
        rules, options = self.sweep_type.race_rules, self.problem.sweep_options(run)
        rate, *others = (options[name] for name in self.problem.main_options(run)[: max(rules.grids)])
        # A second-order step has a size of its own. One far longer wins only by a lucky jump.
        rates = rate.range if optimizer_of(run).second_order else rules.rates or rate.range
        sides = [Side(rate, rates, "log"), *(Side(option, option.range, option.scale) for option in others)]
        return Search(sides, *rules.grids[len(sides)], reach=rules.reach)
