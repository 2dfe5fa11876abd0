"""The landscape of the user's own model, as `talweg.landscape` measured it. It holds neither weights nor data."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_LANDSCAPE_SIZE, MAX_RUNS
from talweg.scene.base import Schema, Window
from talweg.scene.network_view import PlaneKind, RunIndex
from talweg.scene.recorded_path import RecordedPath
from talweg.scene.table import Number, Text

# Null where there is no finite value, or none was measured.
Values = list[Number | None]
Share = Annotated[float, Field(ge=0, le=1)]


class RecordedLine(Schema):
    """The loss between two runs' last weights, which lie at 0 and 1."""

    slots: tuple[RunIndex, RunIndex]
    position: Annotated[list[Number], Field(min_length=2, max_length=1000)]
    loss: Annotated[Values, Field(max_length=1000)]


class RecordedSpec(Schema):
    title: Text = "Your model"
    parameters: Annotated[int, Field(ge=1, lt=2**53)]
    unit: Text = Field("step", description="What a step of the timeline is.")
    note: Annotated[str, Field(max_length=1000)] = Field("", description="Sentences on which loss this is.")
    plane: PlaneKind
    explained: tuple[Share, Share] = Field(description="The share of the paths' variance along each axis.")
    window: Window
    loss: Annotated[list[Values], Field(min_length=2, max_length=MAX_LANDSCAPE_SIZE)] = Field(
        description="At points that span the window, a row for each y."
    )
    lines: Annotated[list[RecordedLine], Field(max_length=MAX_RUNS**2)]

    @model_validator(mode="after")
    def _has_even_rows(self) -> Self:
        if any(len(row) != len(self.loss) for row in self.loss):
            raise SceneError("recorded.loss", f"give {len(self.loss)} values in each row, as many as there are rows.")
        if any(len(line.loss) != len(line.position) for line in self.lines):
            raise SceneError("recorded.lines", "give a loss for each position.")
        return self


class RecordedCheckpoints(RecordedPath):
    """A run whose `path` is its checkpoints' shadows in the plane, with what was measured at each."""

    loss: Values
    plane_loss: Values
    sharpness: Values

    @model_validator(mode="after")
    def _has_values_for_each_point(self) -> Self:
        for name in ("loss", "plane_loss", "sharpness"):
            if len(getattr(self, name)) != len(self.path):
                raise SceneError(name, f"give one for each of the {len(self.path):,} points.")
        return self
