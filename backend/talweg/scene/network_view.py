"""How a network's scene is shown."""

from typing import Annotated, Literal

from pydantic import Field

from talweg.core.limits import MAX_RUNS
from talweg.scene.base import Schema
from talweg.scene.table import Text

PlaneKind = Literal["pca", "random"]
Axes = tuple[Text, Text] | Literal["projection"] | None
RunIndex = Annotated[int, Field(ge=0, lt=MAX_RUNS)]


class DiagramView(Schema):
    run: RunIndex | None = Field(0, description="The run that is drawn, or null for all side by side.")
    links: Literal["weight", "gradient", "update"] = "weight"


class NetworkView(Schema):
    plane: PlaneKind = "pca"
    selected: RunIndex | None = Field(None, description="The run whose model the landscape shows.")
    quantity: Literal["loss", "accuracy"] = Field("loss", description="What the chart shows, for training and test.")
    axes: Axes = Field(None, description="The two columns that a table is drawn on. By default the most telling view.")
    confusion: bool = Field(False, description="Whether predictions of classes show as confusion matrices.")
    diagnostics: bool = Field(False, description="Whether the diagnostics are unfolded.")
    between: tuple[RunIndex, RunIndex] = Field((0, 1), description="The runs whose solutions a line joins.")
    diagram: DiagramView = Field(default_factory=DiagramView)
