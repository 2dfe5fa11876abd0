"""One optimizer's entry in a scene."""

from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, model_validator

from talweg.core.limits import MAX_LABEL_LENGTH, MAX_RUNS
from talweg.scene.base import Schema, filled_in
from talweg.scene.looks import Color, Dash

# The keys of a run that change no result.
LOOK = frozenset({"label", "auto_label", "color", "dash", "slot", "hidden"})
# The `optimizer` of a run that gives its own `path`.
RECORDED_NAME = "recorded"


class Run(Schema):
    """Every further key is one of the optimizer's options, such as `lr` or `momentum`."""

    model_config = ConfigDict(extra="allow")

    optimizer: str
    label: Annotated[str, Field(max_length=MAX_LABEL_LENGTH)] = filled_in(
        "By default the optimizer's title, and how the run differs from others of it. TeX goes between dollar signs."
    )
    auto_label: Annotated[str | None, Field(max_length=MAX_LABEL_LENGTH)] = Field(
        None, description="The label that was chosen for it. While `label` is this, it follows the options."
    )
    color: Color = filled_in("A place in the palette, or any CSS colour.")
    dash: Dash = filled_in("By default solid for the first six runs.")
    slot: Annotated[int, Field(ge=0, lt=MAX_RUNS)] = filled_in("Gives its marker's shape. No two runs share one.")
    hidden: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        if isinstance(given, dict) and "path" in given:
            return {"optimizer": RECORDED_NAME, **given}
        return {"optimizer": given} if isinstance(given, str) else given

    @property
    def is_recorded(self) -> bool:
        """Whether it was taken elsewhere. Its options are then those of a `RecordedPath`."""
        return self.optimizer == RECORDED_NAME and "path" in self.options

    @property
    def options(self) -> dict[str, Any]:
        assert self.__pydantic_extra__ is not None
        return self.__pydantic_extra__

    def with_options(self, options: dict[str, Any], **keys: Any) -> Self:
        """A copy that has these options and no others."""
        run = self.changed(**keys)
        run.__pydantic_extra__ = options
        return run
