"""Many seeded copies of each run. Each copy is computed by the single run's own program."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_SEED
from talweg.analysis.basins import shown_runs
from talweg.analysis.budget import check_size
from talweg.problems.surface.minima import Minima, find_minima, shares
from talweg.problems.surface.sweep import Ends, at_once, in_parallel, is_random
from talweg.messages.maps import Cloud, CloudAsk, CloudRun
from talweg.core.programs import program
from talweg.scene import Scene
from talweg.core.status import STATUSES
from talweg.core.stream import SLOW, Slow, Stream, finish
from talweg.problems.surface.inputs import PathConfig, surface_of
from talweg.problems.surface.paths import chunk_program
from talweg.problems.surface.results import run_surface

QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_MOST_FRAMES = 251
# A recorded step with noise of its own costs about this many plain steps.
_COST = 64
_TILE_WORK = 2**22


class Copies(NamedTuple):
    """Of one run."""

    # [copy, frame, (x, y, loss)], NaN once a path is cut.
    tracks: np.ndarray
    ends: Ends

    def bands(self) -> np.ndarray:
        beyond = np.where(self.ends.among("escaped"), -np.inf, np.inf)[:, None]
        loss = self.tracks[..., 2]
        return np.quantile(np.where(np.isnan(loss), beyond, loss), QUANTILES, axis=0, method="inverted_cdf")


# One copy of one run: its track, and its entry in `Ends`.
Copy = tuple[np.ndarray, tuple[float, float, float, int, int]]


class Release(NamedTuple):
    scene: Scene
    minima: Minima
    frames: np.ndarray
    seeds: np.ndarray
    tiles: list[np.ndarray]

    def compute(self, seeds: np.ndarray) -> list[list[Copy]]:
        """For each seed, a copy of each run."""
        return [self._copy(seed) for seed in seeds.tolist()]

    def _copy(self, seed: int) -> list[Copy]:
        copies = []
        for run in finish(run_surface(self.scene.model_copy(update={"seed": seed}))).runs:
            track, reached = np.full((len(self.frames), 3), np.nan), self.frames[self.frames <= run.steps]
            track[: len(reached), :2], track[: len(reached), 2] = run.path[reached], run.loss[reached]
            x, y = run.path[-1]
            copies.append((track, (x, y, run.loss[-1], run.steps, STATUSES.index(run.status))))
        return copies


def by_run(copies: list[list[Copy]]) -> list[Copies]:
    gathered = []
    for own in zip(*copies, strict=True):
        tracks, ends = zip(*own, strict=True)
        columns = Ends(*map(np.array, zip(*ends, strict=True)))
        gathered.append(Copies(np.array(tracks), columns._replace(status=columns.status.astype(np.uint8))))
    return gathered


def prepare(scene: Scene, ask: CloudAsk) -> Work[Release]:
    loss_function = surface_of(scene).loss_function
    if not any(is_random(scene, run) for run in scene.runs):
        remedy = 'Set "noise" above 0' + (f', or "batch_size" below {terrain.rows}.' if loss_function.rows else ".")
        raise SceneError("noise", f"nothing here is random, so every copy would take the same path. {remedy}")
    cost = _COST * sum(scene.cost(run) for run in scene.runs)
    check_size("copies", ask.copies, cost, 1)
    minima = yield from find_minima(scene)
    for run in scene.runs:
        yield from program(chunk_program, PathConfig.of(loss_function, run))
    frames = np.linspace(0, scene.steps, min(scene.steps + 1, _MOST_FRAMES)).round().astype(np.int32)
    seeds = (scene.seed + np.arange(ask.copies, dtype=np.int64)) % (MAX_SEED + 1)
    size = min(max(_TILE_WORK // cost, 1), 32)
    return Release(scene, minima, frames, seeds, np.split(seeds, range(size, len(seeds), size)))


def cloud_stream(scene: Scene, ask: CloudAsk) -> Stream:
    runs = shown_runs(scene)
    yield SLOW
    release = yield from prepare(scene.model_copy(update={"runs": [scene.runs[index] for index in runs]}), ask)

    def entry(run: int, own: Copies) -> CloudRun:
        x, y = (np.ascontiguousarray(own.tracks[..., axis].T, np.float32) for axis in (0, 1))
        outcome = release.minima.outcomes(own.ends)
        return CloudRun(run=run, x=x, y=y, bands=own.bands(), outcome=outcome, shares=shares(outcome))

    def message() -> Cloud:
        return Cloud(
            type="cloud",
            copies=len(copies),
            seed=scene.seed,
            frames=release.frames,
            quantiles=QUANTILES,
            minima=release.minima.listed,
            statuses=STATUSES,
            runs=[entry(run, own) for run, own in zip(runs, by_run(copies), strict=True)],
            progress=len(copies) / ask.copies,
        )

    copies = at_once(release.compute, release.tiles[:1])[0]
    yield message()
    sent = len(copies)
    for item in in_parallel(release.compute, release.tiles[1:]):
        if isinstance(item, Slow):
            yield item
            continue
        copies += item
        # Each message repeats the last, so they come at growing intervals.
        if len(copies) >= min(3 * sent, ask.copies):
            yield message()
            sent = len(copies)
