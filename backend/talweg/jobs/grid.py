"""A surface's loss over a window, and its lowest value."""

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from talweg.core.stream import Stream
from talweg.jobs.declaration import job
from talweg.problems.plane import LossGrid
from talweg.problems.surface.grid import loss_grid, lowest_loss
from talweg.problems.surface.offline import live_floor, live_grid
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
    """The lowest loss in the domain, which a log axis measures from if it is a minimum."""

    type: Literal["floor"]
    loss: float
    is_minimum: bool


@job("floor", "drag", lambda problem: [live_floor(problem.scene, problem.carried_loss)])
def floor(problem: SurfaceProblem) -> Stream[Floor]:
    loss, is_minimum = yield from lowest_loss(problem.scene)
    yield Floor(type="floor", loss=loss, is_minimum=is_minimum)
