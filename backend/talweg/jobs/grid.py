"""A surface's loss over a window, and any problem's lowest loss."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from talweg.core.stream import Stream, finish
from talweg.jobs.declaration import Recorded, job
from talweg.problems.plane import LossGrid
from talweg.problems.problem import Live, Problem
from talweg.problems.surface.grid import loss_grid
from talweg.problems.surface.offline import live_grid
from talweg.problems.surface.problem import SurfaceProblem
from talweg.scene import Schema
from talweg.scene.base import Window


class GridAsk(Schema):
    window: Window
    # Coarse grids keep up with a gesture.
    fine: Annotated[bool, Field(strict=True)] = True


class Grid(LossGrid):
    type: Literal["grid"]


@job("grid", "drag", lambda problem: [live_grid(problem.scene, problem.carried_loss)])
def grid(problem: SurfaceProblem, ask: GridAsk) -> Stream[Grid]:
    yield Grid(type="grid", **(yield from loss_grid(problem.scene, ask.window, ask.fine)))


class Floor(TypedDict):
    """The lowest loss, within any domain, which a log axis measures from if it is a minimum."""

    type: Literal["floor"]
    loss: float
    is_minimum: bool


def _carry_floor(problem: Problem) -> Iterator[Live | Recorded]:
    if live := problem.live_floor():
        yield live
    elif finish(problem.floor())[1]:
        yield Recorded(problem)


@job("floor", "drag", _carry_floor)
def floor(problem: Problem) -> Stream[Floor]:
    loss, is_minimum = yield from problem.floor()
    yield Floor(type="floor", loss=loss, is_minimum=is_minimum)
