"""How a network's scene is shown."""

from typing import Annotated, Literal

from pydantic import Field

from talweg.core.limits import MAX_RUNS
from talweg.scene.base import Schema

PlaneKind = Literal["pca", "random"]
RunIndex = Annotated[int, Field(ge=0, lt=MAX_RUNS)]


class NetworkView(Schema):
    plane: PlaneKind = "pca"
    selected: RunIndex | None = Field(None, description="The run whose model the landscape shows.")
    quantity: Literal["loss", "accuracy"] = Field("loss", description="What the chart shows, for training and test.")
    diagnostics: bool = Field(False, description="Whether the diagnostics are unfolded.")
    between: tuple[RunIndex, RunIndex] = Field((0, 1), description="The runs whose solutions a line joins.")
