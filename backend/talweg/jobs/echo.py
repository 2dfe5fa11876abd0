"""How a formula that is being typed was read."""

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from talweg.core.limits import MAX_PARAMETERS
from talweg.core.stream import SLOW, Stream
from talweg.jobs.declaration import job
from talweg.problems.function.catalogue import named_entry
from talweg.problems.function.typed import own_reading, typed_entry
from talweg.problems.surface.catalogue import named_surface
from talweg.problems.surface.typed import typed_surface
from talweg.scene import Schema
from talweg.scene.surface import SurfaceSpec

# Reading a formula longer than this takes more than a few milliseconds.
_QUICK_LENGTH = 300


class EchoAsk(Schema):
    formula: str
    based_on: str | None = None
    # The n of its sums, if it has any.
    n: Annotated[int, Field(ge=2, le=MAX_PARAMETERS)] = 2


class Echo(TypedDict):
    """How a formula was read."""

    type: Literal["echo"]
    tex: list[str]
    sliders: list[str]
    has_table: bool
    dimension: int


@job("echo", "drag")
def echo(ask: EchoAsk) -> Stream[Echo]:
    if len(ask.formula) > _QUICK_LENGTH:
        yield SLOW
    base = None if ask.based_on is None or named_entry(ask.based_on) else named_surface(ask.based_on)
    if not (base and base.loss_function.rows):
        own = own_reading(spec := SurfaceSpec(formula=ask.formula, based_on=ask.based_on))
        if (size := ask.n if own.is_sized else len(own.coordinates)) != 2:
            entry = typed_entry(spec, size)
            sliders = [option.name for option in entry.params]
            tex = entry.equations({option.name: option.default for option in entry.params})
            yield Echo(type="echo", tex=tex, sliders=sliders, has_table=False, dimension=size)
            return
    surface = typed_surface(ask.formula, base)
    sliders, has_table = list(surface.loss_function.parameters), surface.loss_function.rows > 0
    yield Echo(type="echo", tex=list(surface.tex), sliders=sliders, has_table=has_table, dimension=2)
