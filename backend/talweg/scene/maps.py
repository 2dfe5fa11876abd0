"""Which map a scene shows, and how."""

from typing import Annotated, Literal

from pydantic import Field

from talweg.core.limits import MAX_RUNS
from talweg.scene.base import Schema, Span

MAX_RESOLUTION = 1024
MAX_COPIES = 2000

Resolution = Annotated[int, Field(ge=2, le=MAX_RESOLUTION, description="Cells along each side.")]
Copies = Annotated[int, Field(ge=1, le=MAX_COPIES, description="Seeded copies of each run in a cloud.")]
RunIndex = Annotated[int, Field(ge=0, lt=MAX_RUNS)]
Scale = Literal["linear", "log", "complement"]


class Axis(Schema):
    """One side of a hyperparameter map. The range and the scale default to those of the option's slider."""

    option: Annotated[str, Field(max_length=50)]
    range: Span | None = None
    scale: Scale | None = None


Axes = Annotated[list[Axis], Field(max_length=2, description="x, then y. By default the run's main options.")]


class MapsView(Schema):
    """A basin map covers the view's own window."""

    show: Literal["none", "basins", "hypermap", "cloud", "orbits"] = "none"
    run: RunIndex = Field(0, description="The run whose options are mapped.")
    axes: Axes = Field(default_factory=list)
    color: Literal["loss", "steps", "test_loss"] = Field(
        "loss", description="Steps on surfaces, test loss on networks."
    )
    resolution: Resolution = 512
    copies: Copies = 300
