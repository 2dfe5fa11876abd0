"""What the parts of a scene have in common."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from talweg.core.limits import MAX_COORDINATE, MAX_PARAMETERS
from talweg.core.options import Option


class Schema(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        allow_inf_nan=False,
        revalidate_instances="always",
        json_schema_serialization_defaults_required=True,
    )

    def changed(self, **keys: Any) -> Self:
        """A copy with other values for some keys, which are not checked."""
        return self.model_copy(update=keys)


def declared(option: Option, owner: str = "") -> BeforeValidator:
    """Check a field by its declaration. `owner` is the path of the object that holds it."""
    return BeforeValidator(lambda value: None if value is None else option.checked(value, owner))


def filled_in(description: str) -> Any:
    """A field whose default depends on the problem. It has a value once the scene is resolved."""
    return Field(default_factory=lambda: None, description=description)


def _increasing(span: tuple[float, float]) -> tuple[float, float]:
    low, high = span
    if high - low <= 1e-13 * max(abs(low), abs(high), 1e-80):
        raise ValueError("give the lower end first, then a higher one, such as [-2, 2].")
    return span


Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Point = tuple[Coordinate, Coordinate]
Vector = Annotated[tuple[Coordinate, ...], Field(min_length=1, max_length=MAX_PARAMETERS)]
Span = Annotated[
    tuple[Coordinate, Coordinate], AfterValidator(_increasing), Field(json_schema_extra={"x-increasing": True})
]
# [[x0, x1], [y0, y1]]
Window = tuple[Span, Span]
