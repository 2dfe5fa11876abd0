"""Repeats one run at many settings of its options, for hyperparameter maps and the fair race."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import numpy as np

from talweg.core.limits import MAX_WORK
from talweg.core.status import STATUSES, Status
from talweg.core.stream import Slow, Stream, Work, collected, each
from talweg.problems.results import Ending, joined_series
from talweg.problems.runs import optimizer_of
from talweg.scene import Run

if TYPE_CHECKING:
    from talweg.problems.problem import Problem

# A trial's loss is its highest from this share of the budget on, so that a lucky last step does not count.
HOME_STRETCH = 0.9
# A smaller relative change of the loss is none.
STEADY = 1e-3
# A run is in sight while its loss stays below this many times its first.
_HEADROOM = 3
# Below this, float32 does not tell losses apart.
_LEAST_LOSS = 1e-7
_LOST = ("diverged", "failed")
_TRIAL_INTERVALS, _ALL_INTERVALS = 12, 100
# Each pass of a map halves the spacing, so it holds the cells of the one before. By the number of axes.
_SIZES = {1: (3, 5, 9, 17, 33, 65), 2: (3, 5, 9, 17)}


class LossScale(NamedTuple):
    """The lowest loss, and the span over which losses above it are told apart."""

    floor: float
    least: float
    most: float


class Ends(NamedTuple):
    """How runs ended, an entry for each."""

    # The index in `STATUSES`.
    status: np.ndarray
    # The step from which it stayed put, or at which it was cut.
    steps: np.ndarray
    # The last value of `loss`, and of others such as `x`, `y` or `test_loss`.
    measures: Mapping[str, np.ndarray]

    @classmethod
    def of_one(cls, status: Status, steps: int, measures: Mapping[str, float]) -> "Ends":
        last = {name: np.array([value], float) for name, value in measures.items()}
        return cls(np.array([STATUSES.index(status)], np.uint8), np.array([steps], np.int32), last)

    @classmethod
    def joined(cls, tiles: Iterable["Ends"]) -> "Ends":
        status, steps, measures = zip(*tiles, strict=True)
        last = {name: np.concatenate([tile[name] for tile in measures]) for name in measures[0]}
        return cls(np.concatenate(status), np.concatenate(steps), last)

    def among(self, *statuses: Status) -> np.ndarray:
        return np.array([status in statuses for status in STATUSES]).take(self.status)

    def steps_taken(self, steps: int) -> np.ndarray:
        """Steps to come to rest or to be cut, and all the `steps` for a run that keeps moving."""
        return np.where(self.among("hovering", "max_steps"), np.int32(steps), self.steps)


class Trials(NamedTuple):
    """How runs did on a budget of gradient evaluations, an entry for each."""

    # Above the floor, at its highest in the `HOME_STRETCH` of the budget. Infinite if it failed.
    loss: np.ndarray
    # Gradient evaluations until the loss stopped changing.
    evaluations: np.ndarray
    in_sight: np.ndarray


class RaceRules(NamedTuple):
    # By the number of options tuned: how many values of each a wide grid has, and then a fine one around its best.
    grids: Mapping[int, tuple[tuple[int, ...], tuple[int, ...]]]
    # The fine grid's rates reach this factor to either side.
    reach: float
    # The rates that the wide grid spans, if not those of the slider.
    rates: tuple[float, float] | None
    # For the terms that are stated: what is tuned, which loss counts, and what keeps a run in sight.
    tuned: str
    loss: str
    sight: str


class Sweep:
    """Takes the runs one at a time. Settings are arrays of [option, run]."""

    # The cells along a map's side, unless Python asks for another number.
    resolution: ClassVar[int] = 9
    race_rules: ClassVar[RaceRules] = RaceRules(
        {1: ((11,), (19,))}, 8, None, "its rate", "training loss", "its loss must never triple. Test rows play no part."
    )

    def __init__(self, problem: "Problem", run: Run, names: tuple[str, ...]) -> None:
        self.problem, self.run, self.names = problem, run, names
        # Passes share settings, and so do neighbours that round to one whole number.
        self._known: dict[tuple[float, ...], Ends] = {}
        # The trials that it has taken one at a time.
        self.tried = 0

    def most_runs(self, samples: np.ndarray) -> Work[float]:
        """Within the limit on work, going by these settings. Refuses one that cannot be run."""
        scenes = (self.problem.scene.changed(runs=[self._at(setting)]) for setting in samples.T.tolist())
        problems = yield from each(map(self.problem.resolve, scenes))
        return MAX_WORK / float(np.mean([problem.cost(problem.scene.runs[0]) for problem in problems]))

    def passes(self, size: int) -> list[int]:
        """The size of each pass of a map, up to this one."""
        return [own for own in _SIZES[len(self.names)] if own <= max(3, size)]

    def ends(self, settings: np.ndarray) -> Stream[Ends]:
        """In order, a tile at a time."""
        for setting in map(tuple, settings.T.tolist()):
            if setting not in self._known:
                series, ending = yield from self._series(self._at(setting), 2, np.inf)
                assert ending is not None
                lost = ending["status"] in _LOST
                last = {name: np.nan if lost else values[-1] for name, values in series.items()}
                self._known[setting] = Ends.of_one(ending["status"], ending["steps"], last)
            yield self._known[setting]

    def first_ends(self, settings: np.ndarray) -> Work[Ends]:
        """A map's first pass, whole."""
        return Ends.joined((yield from collected(self.ends(settings))))

    def trials(self, settings: np.ndarray) -> Work[Trials]:
        """The budget is one evaluation for each of the scene's steps."""
        rows = yield from each(self._trial(self._at(setting)) for setting in settings.T.tolist())
        return Trials(*map(np.array, zip(*rows, strict=True)))

    def _at(self, setting: Iterable[float]) -> Run:
        options = self.problem.options(optimizer_of(self.run))
        values = zip(self.names, setting, strict=True)
        return self.run.changed(**{name: int(v) if options[name].kind == "integer" else v for name, v in values})

    def _series(self, run: Run, intervals: int, budget: float) -> Work[tuple[dict[str, np.ndarray], Ending | None]]:
        """Up to the run's ending, or until it has spent the budget."""
        parts = []
        for rows in self.problem.trial_path(run, intervals):
            if isinstance(rows, Slow):
                yield rows
                continue
            parts.append(rows)
            if rows["ending"] or (rows["series"]["evaluations"] > budget).any():
                break
        return joined_series(parts), parts[-1]["ending"]

    def _trial(self, run: Run) -> Work[tuple[float, float, bool]]:
        # A costly rule spends its budget long before its last step, so it is measured more often.
        budget, costly = self.problem.scene.steps, optimizer_of(run).is_costly(run.options)
        series, ending = yield from self._series(run, _ALL_INTERVALS if costly else _TRIAL_INTERVALS, budget)
        self.tried += 1
        if ending and ending["status"] in _LOST:
            return np.inf, budget, False
        within = series["evaluations"] <= budget
        loss, spent = np.maximum(series["loss"][within], _LEAST_LOSS), series["evaluations"][within]
        settled = np.flatnonzero(np.abs(loss - loss[-1]) > STEADY * loss[-1]).max(initial=-1) + 1
        stretch = np.flatnonzero(spent <= HOME_STRETCH * budget)[-1]
        return loss[stretch:].max(), spent[settled], loss.max() <= _HEADROOM * loss[0]
