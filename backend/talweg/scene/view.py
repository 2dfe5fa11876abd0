"""How a scene is shown. Nothing here changes a result."""

from typing import Annotated, Literal

from pydantic import Field

from talweg.core.limits import MAX_RUNS, MAX_STEPS
from talweg.scene.base import Coordinate, Point, Schema, Window
from talweg.scene.embed import Embed
from talweg.scene.function_view import FunctionView
from talweg.scene.maps import MapsView
from talweg.scene.network_view import NetworkView

MAX_NOTES, MAX_NOTE_LENGTH = 20, 200


class Chart(Schema):
    quantity: Literal["loss", "gradient_norm", "lr"] = "loss"
    against: Literal["step", "evaluations"] = "step"
    scale: Literal["log", "linear"] = "log"


class Note(Schema):
    """Words, an arrow or both, in the main plot's own coordinates."""

    text: Annotated[str, Field(max_length=MAX_NOTE_LENGTH)] = Field("", description="TeX goes between dollar signs.")
    at: Point = Field(description="The middle of the words, where the arrow begins.")
    to: Point | None = Field(None, description="The arrow's tip.")


class View(Schema):
    mode: Literal["2d", "3d"] = "2d"
    window: Window | None = Field(None, description="The part in view, if not the whole domain.")
    eye: tuple[Coordinate, Coordinate, Coordinate] | None = Field(None, description="The 3D camera.")
    heights: Literal["linear", "log", "compressed"] | None = Field(
        None, description="The scale of the 3D view's heights, if not the one that suits the surface."
    )
    embed: Embed | None = Field(None, description="Lays the scene out as a figure, not as the full app.")
    chart: Chart = Field(default_factory=Chart)
    network: NetworkView = Field(default_factory=NetworkView)
    function: FunctionView = Field(default_factory=FunctionView)
    maps: MapsView = Field(default_factory=MapsView)
    step: Annotated[int | None, Field(ge=0, le=MAX_STEPS)] = Field(None, description="Paused here, not at the end.")
    conceal: bool = Field(False, description="Hide paths and results until Play.")
    layers: Annotated[list[Literal["critical", "field", "flow", "curvature", "limit"]], Field(max_length=5)] = Field(
        default_factory=list, description="What is drawn on a surface besides the paths."
    )
    inspect: Annotated[int | None, Field(ge=0, lt=MAX_RUNS)] = Field(None, description="The run whose step is shown.")
    notes: Annotated[list[Note], Field(max_length=MAX_NOTES)] = Field(default_factory=list)
    speed: Annotated[float, Field(ge=0.01, le=100)] = 1

    @property
    def shows_steps(self) -> bool:
        """Whether the inside of a step is open, or can be opened."""
        return self.shows("step") or self.inspect is not None

    def shows(self, part: str) -> bool:
        """Whether a figure has this view or control."""
        return self.embed is None or self.embed.parts is None or part in self.embed.parts
