"""How a formula that is being typed was read."""

from typing import Literal

from typing_extensions import TypedDict

from talweg.core.stream import SLOW, Stream
from talweg.jobs.declaration import job
from talweg.problems.surface.catalogue import named_surface
from talweg.problems.surface.typed import typed_surface
from talweg.scene import Schema

# Reading a formula longer than this takes more than a few milliseconds.
_QUICK_LENGTH = 300


class EchoAsk(Schema):
    formula: str
    based_on: str | None = None


class Echo(TypedDict):
    """How a formula was read."""

    type: Literal["echo"]
    tex: list[str]
    sliders: list[str]
    has_table: bool


@job("echo", "drag")
def echo(ask: EchoAsk) -> Stream[Echo]:
    if len(ask.formula) > _QUICK_LENGTH:
        yield SLOW
    surface = typed_surface(ask.formula, None if ask.based_on is None else named_surface(ask.based_on))
    loss_function = surface.loss_function
    yield Echo(
        type="echo", tex=list(surface.tex), sliders=list(loss_function.parameters), has_table=loss_function.rows > 0
    )
