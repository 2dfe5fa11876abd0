"""What makes a scene an exercise: a target, a budget, and the settings that the student may change."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, model_validator

from talweg.core.errors import SceneError, keys
from talweg.core.limits import MAX_COORDINATE
from talweg.scene.base import Schema, Vector

Target = Literal["loss", "test_loss", "test_accuracy", "minimum"]
TARGETS: tuple[Target, ...] = get_args(Target)
Names = Annotated[list[Annotated[str, Field(max_length=80)]], Field(max_length=100)]


class Goal(Schema):
    """One target. It is met once any run meets it."""

    loss: float | None = Field(None, description="At most this.")
    test_loss: float | None = Field(None, description="At most this.")
    test_accuracy: Annotated[float, Field(ge=0, le=1)] | None = Field(None, description="At least this share.")
    minimum: Vector | None = Field(None, description="A point to come within `radius` of.")
    radius: Annotated[float, Field(ge=0, le=MAX_COORDINATE)] = 0.1
    within: Annotated[int, Field(ge=0, le=10**9)] | None = Field(None, description="The budget. By default all steps.")
    counting: Literal["steps", "evaluations"] = Field("steps", description="What the budget counts.")
    stay: bool = Field(False, description="The run must go on meeting it, from the budget's end to its own.")
    free: Names = Field(["runs"], description="What may be changed. `runs` is the optimizers and their options.")
    locked: Names = Field([], description="Exceptions to `free`. `optimizer` is the choice of runs.")

    @model_validator(mode="after")
    def _has_one_target(self) -> Self:
        if sum(getattr(self, name) is not None for name in TARGETS) != 1:
            raise SceneError("goal", f'give exactly one of {keys(TARGETS)}, such as {{"loss": 0.001, "within": 100}}.')
        return self

    @property
    def target(self) -> Target:
        return next(name for name in TARGETS if getattr(self, name) is not None)
