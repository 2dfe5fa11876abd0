"""Questions about a surface, a step or a formula that is being typed."""

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from talweg.core.limits import MAX_RUNS, MAX_STEPS
from talweg.core.arrays import Floats
from talweg.optimizers.parts import Kind, Tone
from talweg.core.options import Condition
from talweg.scene.base import Schema


class ProbeAsk(Schema):
    numbers: Annotated[list[float], Field(max_length=100)]


class StepAsk(Schema):
    run: Annotated[int, Field(ge=0, lt=MAX_RUNS)]
    # The steps taken before this one.
    done: Annotated[int, Field(ge=0, lt=MAX_STEPS)]


class Arrays(TypedDict):
    type: Literal["arrays"]
    arrays: dict[str, Floats]


class EchoAsk(Schema):
    formula: str
    based_on: str | None = None


class Echo(TypedDict):
    """How a formula was read."""

    type: Literal["echo"]
    tex: list[str]
    sliders: list[str]
    has_table: bool


class PartInfo(TypedDict):
    """An optimizer's `Part`, less its value."""

    name: str
    kind: Kind
    tex: str
    working: str
    title: str
    tone: Tone
    when: Condition | None


class Step(TypedDict):
    type: Literal["step"]
    parts: list[PartInfo]
    # Each part's value by its name, the step itself, and the cut along it.
    arrays: dict[str, Floats]


class ProbeLayout(TypedDict):
    """How an exported page calls a probe."""

    program: str
    size: int
    # Of its results, in order.
    names: list[str]


class StepLayout(TypedDict):
    probe: ProbeLayout
    parts: list[PartInfo]
