"""How one run ends at every setting of one or two of its options."""

from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from talweg.core.errors import SceneError
from talweg.analysis.axes import Side, choices, sides
from talweg.analysis.budget import passes
from talweg.analysis.network_map import network_sides, network_stream
from talweg.jobs.shades import Shades
from talweg.problems.surface.sweep import Ends, Sweep, at_once, in_parallel, joined, sweep
from talweg.analysis.theory import theory
from talweg.analysis.trials import yardstick
from talweg.messages.maps import HyperAsk, HyperMap, HyperTile
from talweg.scene import Run, Scene
from talweg.core.status import STATUSES
from talweg.core.stream import SLOW, Slow, Stream

# A pass's size, and some of its cells.
Tile = tuple[int, np.ndarray]


class Mapper(NamedTuple):
    sides: list[Side]
    sweep: Sweep

    def tiles(self, size: int) -> Iterator[Tile]:
        return ((size, cells) for cells in self.sweep.tiles(size ** len(self.sides)))

    def compute(self, tile: Tile) -> Ends:
        size, cells = tile
        return self.sweep.compute(
            *(side.cells(size)[cells // size**axis % size] for axis, side in enumerate(self.sides))
        )

    def whole(self, size: int) -> Ends:
        return joined(at_once(self.compute, self.tiles(size)))


def mapped_run(scene: Scene, ask: HyperAsk) -> tuple[Run, list[Side]]:
    if ask.run >= len(scene.runs):
        raise SceneError("run", f"there is no run {ask.run}: the scene has {len(scene.runs)}, counted from 0.")
    return scene.runs[ask.run], (network_sides if scene.network else sides)(scene, scene.runs[ask.run], ask.axes)


def prepare(scene: Scene, run: Run, axes: list[Side]) -> Work[Mapper]:
    return Mapper(axes, (yield from sweep(scene, run, tuple(side.option.name for side in axes))))


def hyper_stream(scene: Scene, ask: HyperAsk) -> Stream:
    run, axes = mapped_run(scene, ask)
    if scene.network:
        yield from network_stream(scene, ask, run, axes)
        return
    first, *finer = sizes = passes(ask.resolution, scene.cost(run), len(axes))
    yield SLOW
    mapper = yield from prepare(scene, run, axes)
    floor, gaps = yield from yardstick(scene)
    steps = Shades.of_steps(scene.steps)

    def message(size: int, offset: int, ends: Ends) -> HyperTile:
        done = sum(earlier ** len(axes) for earlier in sizes if earlier < size) + offset + len(ends.status)
        return HyperTile(
            type="hyper_tile",
            size=size,
            offset=offset,
            status=ends.status,
            loss=gaps.of(ends.loss - floor),
            steps=steps.of(ends.steps_taken(scene.steps)),
            progress=done / sum(size ** len(axes) for size in sizes),
        )

    yield HyperMap(
        type="hyper_map",
        run=ask.run,
        axes=[side.info() for side in axes],
        choices=list(choices(scene, run)),
        sizes=sizes,
        statuses=STATUSES,
        floor=floor,
        loss_at=gaps.levels,
        steps_at=steps.levels,
        theory=(yield from theory(scene, run, axes)),
        coarse=message(first, 0, mapper.whole(first)),
    )
    tiles = (tile for size in finer for tile in mapper.tiles(size))
    yield from in_parallel(lambda tile: message(tile[0], int(tile[1][0]), mapper.compute(tile)), tiles)
