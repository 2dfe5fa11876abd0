"""Many seeded copies of each run. Each copy is computed as the single run is."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from talweg.core.errors import SceneError, check_size
from talweg.core.limits import MAX_SEED, MAX_WORK
from talweg.core.stream import Work, finish
from talweg.problems import Problem
from talweg.problems.outcomes import Minima
from talweg.problems.problem import Tracker
from talweg.problems.results import RunResult
from talweg.problems.sweep import Ends
from talweg.scene import Run

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_MOST_FRAMES = 251
# In plain steps.
_TILE_WORK = 2**16
_TRACKED = ("x", "y", "loss")


class Copies(NamedTuple):
    """Of one run."""

    # [copy, frame, (x, y, loss)]. NaN once a path is cut, and for x and y if the problem's runs have none.
    tracks: np.ndarray
    ends: Ends

    @classmethod
    def of_one(cls, run: RunResult, table: Mapping[str, np.ndarray], frames: np.ndarray) -> "Copies":
        track = np.full((1, len(frames), len(_TRACKED)), np.nan)
        series = [table.get(name, np.full(len(run.loss), np.nan)) for name in _TRACKED]
        rows = np.searchsorted(table["step"], frames[frames <= run.steps], "right") - 1
        track[0, : len(rows)] = np.column_stack([values[rows] for values in series])
        last = {name: values[-1] for name, values in zip(_TRACKED, series, strict=True)}
        return cls(track, Ends.of_one(run.status, run.steps, last))

    def bands(self) -> np.ndarray:
        beyond = np.where(self.ends.among("escaped"), -np.inf, np.inf)[:, None]
        loss = self.tracks[..., 2]
        return np.quantile(np.where(np.isnan(loss), beyond, loss), QUANTILES, axis=0, method="inverted_cdf")


class Release(NamedTuple):
    problem: Problem
    minima: Minima
    tracker: Tracker
    frames: np.ndarray
    seeds: np.ndarray
    tiles: list[np.ndarray]

    def compute(self, seeds: np.ndarray) -> list[list[Copies]]:
        """For each seed, a copy of each run."""
        ran = (finish(self.problem.reseeded(seed).results()) for seed in seeds.tolist())
        return [[Copies.of_one(run, self.tracker(run), self.frames) for run in runs] for runs in ran]


def by_run(copies: list[list[Copies]]) -> list[Copies]:
    return [
        Copies(np.vstack([copy.tracks for copy in own]), Ends.joined(copy.ends for copy in own))
        for own in zip(*copies, strict=True)
    ]


def release(whole: Problem, copies: int, runs: Sequence[Run] | None = None) -> Work[Release]:
    """Copies of these of its runs, or of all. They lie in the plane of all."""
    problem = whole if runs is None else whole.changed(runs=runs)
    scene = problem.scene
    if not any(map(problem.is_random, scene.runs)):
        remedy = 'Set "noise" above 0' + (f', or "batch_size" below {scene.batch_size}.' if scene.batch_size else ".")
        raise SceneError("noise", f"nothing here is random, so every copy would take the same path. {remedy}")
    cost = sum(map(problem.cost, scene.runs))
    check_size("copies", copies, MAX_WORK // cost)
    frames = np.linspace(0, scene.steps, min(scene.steps + 1, _MOST_FRAMES)).round().astype(np.int32)
    seeds = (scene.seed + np.arange(copies, dtype=np.int64)) % (MAX_SEED + 1)
    size = min(max(_TILE_WORK // cost, 1), 32)
    minima, tracker = (yield from problem.minima()), (yield from whole.tracker())
    return Release(problem, minima, tracker, frames, seeds, np.split(seeds, range(size, copies, size)))
