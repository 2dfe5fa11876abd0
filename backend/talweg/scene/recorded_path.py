"""A run that was taken elsewhere, and is only replayed here."""

from itertools import pairwise
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_STEPS
from talweg.scene.base import Coordinate, Schema

Step = Annotated[float, Field(ge=0, le=MAX_STEPS)]


class RecordedPath(Schema):
    """The keys that such a run has in place of an optimizer's options."""

    path: Annotated[list[list[Coordinate]], Field(min_length=1)]
    step: list[Step] | None = Field(None, description="The step of each point, if they are not 0, 1, 2 and so on.")
    diverged: bool = Field(False, description="Whether the step after the last point blew up.")

    @field_validator("path", mode="before")
    @classmethod
    def _from_numbers(cls, given: Any) -> Any:
        """On a curve, a point may be a bare number."""
        is_flat = isinstance(given, list) and all(isinstance(point, int | float) for point in given)
        return [[point] for point in given] if is_flat else given

    @model_validator(mode="after")
    def _has_a_step_for_each_point(self) -> Self:
        if self.step is not None and len(self.step) != len(self.path):
            raise SceneError("step", f"give one for each of the {len(self.path):,} points, not {len(self.step):,}.")
        for before, after in pairwise(self.step or ()):
            if after <= before:
                raise SceneError("step", f"these must rise, and {after:g} follows {before:g}.")
        return self
