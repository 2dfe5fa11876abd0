"""How a scene names its surface."""

from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from talweg.core.errors import SceneError
from talweg.scene.base import Schema, Span, filled_in


class SurfaceSpec(Schema):
    """A name from the catalogue, or a formula. A bare string is a name."""

    name: str | None = None
    formula: str | None = None
    based_on: str | None = Field(None, description="The surface whose table, sliders and domain a formula keeps.")
    params: dict[str, Any] = Field(default_factory=dict, description="The value of each slider.")
    domain: Annotated[tuple[Span, ...], Field(min_length=1, max_length=2, json_schema_extra={"x-nullable": True})] = (
        filled_in("[[x0, x1], [y0, y1]], or [[x0, x1]] for a curve. Many dimensions have none.")
    )

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("domain", ()) is None:
            return {key: value for key, value in given.items() if key != "domain"}
        return {"name": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.based_on is not None and self.formula is None:
            raise SceneError("surface.based_on", 'this goes with a "formula". Add one, or use "name".')
        if (self.name is None) == (self.formula is None):
            raise SceneError("surface", 'give either a "name" or a "formula".')
        return self
