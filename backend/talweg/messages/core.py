"""Messages that every kind of scene uses."""

from typing import Annotated, Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from talweg.core.arrays import Floats
from talweg.messages.network import NetworkInfo
from talweg.optimizers.base import Equation
from talweg.core.options import Option
from talweg.scene import Scene
from talweg.scene.base import Schema, Window
from talweg.core.status import Status


class Failure(TypedDict):
    """Ends a job that could not be done."""

    type: Literal["failure"]
    field: str
    remedy: str
    span: tuple[int, int] | None


class Done(TypedDict):
    """Ends a job."""

    type: Literal["done"]


class SurfaceEntry(TypedDict):
    name: str
    title: str
    group: str
    teaches: str


class OptimizerEntry(TypedDict):
    name: str
    title: str
    family: str
    help: str


class Catalogue(TypedDict):
    type: Literal["catalogue"]
    surfaces: list[SurfaceEntry]


class Thumbnail(TypedDict):
    type: Literal["thumbnail"]
    name: str
    size: int
    height: Floats


class RunInfo(TypedDict):
    title: str
    help: str
    source: str
    rule: tuple[Equation, ...]
    options: list[Option]


class SurfaceInfo(TypedDict):
    title: str
    teaches: str
    # As typed; empty for a surface written in Python.
    formula: str
    # The equation in TeX, then its helper definitions.
    tex: list[str]
    coordinates: tuple[str, str]
    params: tuple[Option, ...]


class Description(TypedDict):
    """A scene with every default filled in, and what the page needs to draw its controls."""

    type: Literal["description"]
    scene: Scene
    surface: NotRequired[SurfaceInfo]
    network: NotRequired[NetworkInfo]
    # Those at the scene's top level.
    options: list[Option]
    runs: list[RunInfo]
    # What can be added, and what the problem opens with.
    optimizers: list[OptimizerEntry]
    race: tuple[str, ...]


class Ending(TypedDict):
    status: Status
    # Steps taken.
    steps: int
    # The step from which it stayed put, if it came to rest.
    settled: int | None
    # Where the step that cut the path short would have led.
    beyond: tuple[float, float] | None


class PathPart(TypedDict):
    """Rows of one run, from row `offset` on. Its last part has the ending."""

    type: Literal["path"]
    run: int
    offset: int
    series: dict[str, Floats]
    ending: Ending | None


class GridAsk(Schema):
    window: Window
    # Coarse grids keep up with a gesture.
    fine: Annotated[bool, Field(strict=True)] = True


class Grid(TypedDict):
    """The loss at size × size points that span the window, a row for each y."""

    type: Literal["grid"]
    window: Window
    size: int
    loss: Floats
    # The loss, mapped to 0..1 so that valleys show.
    height: Floats


class Floor(TypedDict):
    """The lowest loss in the domain, which a log axis measures from."""

    type: Literal["floor"]
    loss: float
