"""Where every start ends."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from talweg.analysis.basins import Tile, run_passes, start_grid
from talweg.core.arrays import Bytes, Floats
from talweg.core.parallel import at_once, in_parallel
from talweg.core.status import STATUSES, Status
from talweg.core.stream import Slow, Stream
from talweg.jobs.declaration import Recorded, job
from talweg.jobs.maps import Shades, first_and_finest, is_shown, shown_runs, while_unchanged, with_every_run
from talweg.problems import Problem
from talweg.problems.outcomes import UNLISTED, Minimum, Share, shares
from talweg.problems.runs import optimizer_of
from talweg.problems.surface.problem import SurfaceProblem
from talweg.scene import Schema
from talweg.scene.base import Window
from talweg.scene.maps import Resolution


class BasinAsk(Schema):
    """The job `basins` maps every run that is not hidden. It does not depend on the scene's start."""

    window: Window | None = Field(None, description="By default the surface's domain.")
    resolution: Resolution = 256


class BasinTile(TypedDict):
    """Cells of one run's pass of this `size`, from cell `offset` on."""

    type: Literal["basin_tile"]
    run: int
    size: int
    offset: int
    outcome: Bytes
    # Steps to come to rest or to diverge, on a log scale: see `steps_at`. 255 for a run that keeps moving.
    shade: Bytes
    # In the last tile of a pass: the legend, and the span of shades that the middle 98% of its minima's cells have.
    shares: list[Share] | None
    shades: tuple[int, int] | None
    # Of the whole job, from 0 to 1.
    progress: float


class BasinMap(TypedDict):
    type: Literal["basin_map"]
    window: Window
    # Of each pass. The last is less than the resolution asked for if that would pass the limit on work.
    # A run that steps in Python has smaller ones.
    sizes: list[int]
    minima: list[Minimum]
    # What the codes from 240 on stand for.
    statuses: tuple[Status, ...]
    # The step count that each shade stands for.
    steps_at: Floats
    # The first pass, as one tile for each run.
    coarse: list[BasinTile]


def _tile(run: int, size: int, parts: list[np.ndarray], offset: int, progress: float) -> BasinTile:
    """The last of the `parts` that a pass has so far."""
    legend, span = None, None
    if offset + parts[-1].shape[1] == size * size:
        outcome, shade = np.hstack(parts)
        legend = shares(outcome)
        if (arrived := shade[outcome < UNLISTED]).size:
            low, high = np.quantile(arrived, (0.01, 0.99), method="nearest").tolist()
            span = (low, high)
    return BasinTile(
        type="basin_tile",
        run=run,
        size=size,
        offset=offset,
        outcome=parts[-1][0],
        shade=parts[-1][1],
        shares=legend,
        shades=span,
        progress=progress,
    )


def _carry(problem: Problem) -> Iterator[Recorded]:
    if is_shown(scene := problem.scene, "basins"):
        ask = {"window": scene.view.window, "resolution": scene.view.maps.resolution}
        yield Recorded(with_every_run(problem), ask, while_unchanged(problem, scene.runs, ["start"]), first_and_finest)


@job("basins", "long", _carry)
def basins(problem: SurfaceProblem, ask: BasinAsk) -> Stream[BasinMap | BasinTile]:
    scene, runs, shades = problem.scene, shown_runs(problem.scene), Shades.of_steps(problem.scene.steps)
    sizes = run_passes(problem, ask.resolution, runs)
    weights = {run: 1 + optimizer_of(scene.runs[run]).python_cost for run in runs}
    grid = yield from start_grid(problem, ask.window, runs)

    def pixels(tile: Tile) -> tuple[Tile, np.ndarray]:
        """The tile's outcomes and shades, as two rows."""
        ends, outcomes = grid.compute(tile)
        return tile, np.stack([outcomes, shades.of(ends.steps_taken(scene.steps))])

    done = sum(weights[run] * sizes[run][0] ** 2 for run in runs)
    total = sum(weights[run] * size**2 for run in runs for size in sizes[run])
    coarse = at_once(pixels, (tile for run in runs for tile in grid.tiles(run, sizes[run][0])))
    # The quick runs' passes come first.
    finer = sorted((weights[run] > 1, size, run) for run in runs for size in sizes[run][1:])
    yield BasinMap(
        type="basin_map",
        window=grid.window,
        sizes=max(sizes.values(), key=max, default=[]),
        minima=grid.minima.listed,
        statuses=STATUSES,
        steps_at=shades.levels,
        coarse=[
            _tile(run, sizes[run][0], [np.hstack([part for tile, part in coarse if tile.run == run])], 0, done / total)
            for run in runs
        ],
    )
    parts: list[np.ndarray] = []
    for item in in_parallel(pixels, (tile for _, size, run in finer for tile in grid.tiles(run, size))):
        if isinstance(item, Slow):
            yield item
            continue
        (run, size, cells), part = item
        if cells[0] == 0:
            parts.clear()
        parts.append(part)
        done += weights[run] * len(cells)
        yield _tile(run, size, parts, int(cells[0]), done / total)
