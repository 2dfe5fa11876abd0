"""How one run ends at every setting of one or two of its options."""

from collections.abc import Iterator
from typing import Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from talweg.analysis.axes import Side
from talweg.analysis.hypermap import Hypergrid
from talweg.analysis.theory import Theory, theory
from talweg.core.arrays import Bytes, Floats
from talweg.core.status import STATUSES, Status
from talweg.core.stream import Slow, Stream
from talweg.jobs.declaration import Recorded, job
from talweg.jobs.maps import Shades, first_and_finest, is_shown, mapped_index, while_unchanged
from talweg.problems import Problem
from talweg.problems.sweep import Ends
from talweg.scene import Schema
from talweg.scene.maps import Axes, Resolution, RunIndex, Scale


class HyperAsk(Schema):
    """The job `hypermap`. Its map does not depend on the run's present values of the mapped options."""

    run: RunIndex = 0
    axes: Axes = Field(default_factory=list)
    resolution: Resolution = 256


class Tick(TypedDict):
    position: float
    label: str


class AxisInfo(TypedDict):
    """A position runs from 0 at the first cell's centre to 1 at the last's."""

    option: str
    label: str
    range: tuple[float, float]
    scale: Scale
    # Whether the option takes only whole numbers. Its cells are then computed at the nearest one.
    whole: bool
    # The value at 1025 evenly spaced positions. Interpolate in it to place and drag the handle, and to zoom.
    values: Floats
    ticks: list[Tick]


class HyperTile(TypedDict):
    """Cells of the pass of this `size`, from cell `offset` on. It has both colourings."""

    type: Literal["hyper_tile"]
    size: int
    offset: int
    # Indices into `statuses`, `loss_at` and `steps_at`.
    status: Bytes
    loss: Bytes
    steps: Bytes
    # On a network: also indices into `loss_at`.
    test_loss: NotRequired[Bytes]
    progress: float


class HyperMap(TypedDict):
    type: Literal["hyper_map"]
    run: int
    axes: list[AxisInfo]
    # The options that can be an axis.
    choices: list[str]
    sizes: list[int]
    statuses: tuple[Status, ...]
    # The lowest loss in the domain. `loss_at` is the final loss above it, on a log scale; its ends include all beyond.
    floor: float
    loss_at: Floats
    steps_at: Floats
    theory: Theory | None
    coarse: HyperTile


def _axis(side: Side) -> AxisInfo:
    return AxisInfo(
        option=side.option.name,
        label=side.option.label,
        range=side.range,
        scale=side.scale,
        whole=side.option.kind == "integer",
        values=side.spread(1025),
        ticks=[Tick(position=float(side.position(value)), label=f"{value + 0:.12g}") for value in side.ticks()],
    )


def _carry(problem: Problem) -> Iterator[Recorded]:
    if is_shown(scene := problem.scene, "hypermap"):
        view = scene.view.maps
        grid = Hypergrid.of(problem, index := mapped_index(scene), view.axes)
        when = while_unchanged(problem, [grid.run], [f"runs.0.{name}" for name in grid.sweep.names])
        yield Recorded(
            problem, {"run": index, "axes": view.axes, "resolution": view.resolution}, when, first_and_finest
        )


@job("hypermap", "long", _carry)
def hypermap(problem: Problem, ask: HyperAsk) -> Stream[HyperMap | HyperTile]:
    grid, steps = Hypergrid.of(problem, ask.run, ask.axes), problem.scene.steps
    first, *finer = sizes = grid.sweep.passes(min(ask.resolution, (yield from grid.largest_size())))
    floor, least, most = yield from problem.loss_scale()
    of_loss, of_steps = Shades(least, most), Shades.of_steps(steps)

    def tile(size: int, offset: int, ends: Ends) -> HyperTile:
        done = sum(earlier ** len(grid.sides) for earlier in sizes if earlier < size) + offset + len(ends.status)
        message = HyperTile(
            type="hyper_tile",
            size=size,
            offset=offset,
            status=ends.status,
            loss=of_loss.of(ends.measures["loss"] - floor),
            steps=of_steps.of(ends.steps_taken(steps)),
            progress=done / sum(size ** len(grid.sides) for size in sizes),
        )
        if "test_loss" in ends.measures:
            message["test_loss"] = of_loss.of(ends.measures["test_loss"] - floor)
        return message

    yield HyperMap(
        type="hyper_map",
        run=ask.run,
        axes=list(map(_axis, grid.sides)),
        choices=list(problem.sweep_options(grid.run)),
        sizes=sizes,
        statuses=STATUSES,
        floor=floor,
        loss_at=of_loss.levels,
        steps_at=of_steps.levels,
        theory=(yield from theory(problem, grid.run, grid.sides)),
        coarse=tile(first, 0, (yield from grid.sweep.first_ends(grid.settings(first)))),
    )
    for size in finer:
        offset = 0
        for ends in grid.sweep.ends(grid.settings(size)):
            if isinstance(ends, Slow):
                yield ends
                continue
            yield tile(size, offset, ends)
            offset += len(ends.status)
