"""Where every start ends."""

from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from talweg.analysis.budget import passes
from talweg.problems.surface.minima import UNLISTED, Minima, find_minima, shares
from talweg.jobs.shades import Shades
from talweg.problems.surface.sweep import Ends, Sweep, at_once, in_parallel, sweep
from talweg.messages.maps import BasinAsk, BasinMap, BasinTile
from talweg.scene import Scene
from talweg.scene.base import Window
from talweg.core.status import STATUSES
from talweg.core.stream import SLOW, Slow, Stream
from talweg.problems.surface.inputs import surface_of


class Tile(NamedTuple):
    run: int
    size: int
    cells: np.ndarray


class Mapper(NamedTuple):
    scene: Scene
    window: Window
    minima: Minima
    sweeps: dict[int, Sweep]

    def sides(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        return np.linspace(*self.window[0], size), np.linspace(*self.window[1], size)

    def tiles(self, run: int, size: int) -> Iterator[Tile]:
        return (Tile(run, size, cells) for cells in self.sweeps[run].tiles(size * size))

    def compute(self, tile: Tile) -> tuple[Ends, np.ndarray]:
        (x, y), rows = self.sides(tile.size), tile.cells // tile.size
        ends = self.sweeps[tile.run].compute(x[tile.cells - rows * tile.size], y[rows])
        return ends, self.minima.outcomes(ends)

    def pixels(self, tile: Tile) -> tuple[Tile, np.ndarray]:
        """The tile's outcomes and shades, as two rows."""
        ends, outcomes = self.compute(tile)
        return tile, np.stack([outcomes, Shades.of_steps(self.scene.steps).of(ends.steps_taken(self.scene.steps))])


def prepare(scene: Scene, ask: BasinAsk, runs: list[int]) -> Work[Mapper]:
    minima = yield from find_minima(scene)
    sweeps = {}
    for index in runs:
        sweeps[index] = yield from sweep(scene, scene.runs[index], ("start.0", "start.1"))
    return Mapper(scene, ask.window or spec_of(scene).domain, minima, sweeps)


def shown_runs(scene: Scene) -> list[int]:
    return [index for index, run in enumerate(scene.runs) if not run.hidden]


def _message(run: int, size: int, parts: list[np.ndarray], offset: int, progress: float) -> BasinTile:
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


def basin_stream(scene: Scene, ask: BasinAsk) -> Stream:
    runs = shown_runs(scene)
    first, *finer = sizes = passes(ask.resolution, sum(scene.cost(scene.runs[index]) for index in runs), 2)
    yield SLOW
    mapper = yield from prepare(scene, ask, runs)
    done, total = len(runs) * first**2, len(runs) * sum(size**2 for size in sizes)
    coarse = at_once(mapper.pixels, (tile for run in runs for tile in mapper.tiles(run, first)))
    yield BasinMap(
        type="basin_map",
        window=mapper.window,
        sizes=sizes,
        minima=mapper.minima.listed,
        statuses=STATUSES,
        steps_at=Shades.of_steps(scene.steps).levels,
        coarse=[
            _message(run, first, [np.hstack([part for tile, part in coarse if tile.run == run])], 0, done / total)
            for run in runs
        ],
    )
    parts: list[np.ndarray] = []
    for item in in_parallel(mapper.pixels, (t for size in finer for run in runs for t in mapper.tiles(run, size))):
        if isinstance(item, Slow):
            yield item
            continue
        (run, size, cells), part = item
        if cells[0] == 0:
            parts.clear()
        parts.append(part)
        done += len(cells)
        yield _message(run, size, parts, int(cells[0]), done / total)
