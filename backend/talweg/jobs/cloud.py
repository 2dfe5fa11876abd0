"""Many seeded copies of each run."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from typing_extensions import TypedDict

from talweg.analysis.cloud import QUANTILES, by_run, release
from talweg.core.arrays import Bytes, Floats, Integers
from talweg.core.parallel import at_once, in_parallel
from talweg.core.status import STATUSES, Status
from talweg.core.stream import Slow, Stream
from talweg.jobs.declaration import Recorded, job
from talweg.jobs.maps import is_shown, shown_runs, while_unchanged, with_every_run
from talweg.problems import Problem
from talweg.problems.outcomes import Minimum, Share, shares
from talweg.scene import Schema
from talweg.scene.maps import Copies


class CloudAsk(Schema):
    """The job `cloud` releases copies of every run that is not hidden."""

    copies: Copies = 300


class CloudRun(TypedDict):
    run: int
    # [frame, copy]. NaN once a copy's path is cut.
    x: Floats
    y: Floats
    # [quantile, frame] of the loss. A copy that is cut counts as infinite, or as -infinite if it escaped downhill.
    bands: Floats
    # For each copy, as in a basin map.
    outcome: Bytes
    shares: list[Share]


class Cloud(TypedDict):
    """The copies so far. Each message replaces the one before; the first has a few, and arrives even during a drag."""

    type: Literal["cloud"]
    # Copy i is the single run with the seed (seed + i) mod 2³².
    copies: int
    seed: int
    # The step that each frame shows: every step, or 251 evenly spaced ones.
    frames: Integers
    quantiles: tuple[float, ...]
    minima: list[Minimum]
    statuses: tuple[Status, ...]
    runs: list[CloudRun]
    progress: float


def _carry(problem: Problem) -> Iterator[Recorded]:
    # The page draws a cloud only over a plane that it can compute.
    if is_shown(scene := problem.scene, "cloud") and problem.runs_offline:
        ask, when = {"copies": scene.view.maps.copies}, while_unchanged(problem, scene.runs)
        when |= {f"scene.view.function.{key}": getattr(scene.view.function, key) for key in ("plane", "coordinates")}
        yield Recorded(with_every_run(problem), ask, when, lambda messages: messages[-1:])


@job("cloud", "long", _carry)
def cloud(problem: Problem, ask: CloudAsk) -> Stream[Cloud]:
    scene, runs = problem.scene, shown_runs(problem.scene)
    released = yield from release(problem, ask.copies, [scene.runs[index] for index in runs])

    def entries() -> Iterator[CloudRun]:
        for run, own in zip(runs, by_run(copies), strict=True):
            x, y = (np.ascontiguousarray(own.tracks[..., axis].T, np.float32) for axis in (0, 1))
            outcome = released.minima.outcomes(own.ends)
            yield CloudRun(run=run, x=x, y=y, bands=own.bands(), outcome=outcome, shares=shares(outcome))

    def message() -> Cloud:
        return Cloud(
            type="cloud",
            copies=len(copies),
            seed=scene.seed,
            frames=released.frames,
            quantiles=QUANTILES,
            minima=released.minima.listed,
            statuses=STATUSES,
            runs=list(entries()),
            progress=len(copies) / ask.copies,
        )

    copies = at_once(released.compute, released.tiles[:1])[0]
    yield message()
    sent = len(copies)
    for item in in_parallel(released.compute, released.tiles[1:]):
        if isinstance(item, Slow):
            yield item
            continue
        copies += item
        # Each message repeats the last, so they come at growing intervals.
        if len(copies) >= min(3 * sent, ask.copies):
            yield message()
            sent = len(copies)
