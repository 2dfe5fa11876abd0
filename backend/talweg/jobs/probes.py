"""Jobs that look closely at a surface, a step or a formula."""

from functools import partial
from typing import Any

from talweg.jobs import Job
from talweg.messages.probes import Echo, EchoAsk, ProbeAsk, StepAsk
from talweg.scene import Scene, validated
from talweg.core.stream import SLOW, Stream
from talweg.problems.surface.catalogue import named_surface
from talweg.problems.surface.inside import inside_step
from talweg.problems.surface.probes import PROBES, probe
from talweg.problems.surface.typed import typed_surface

# Reading a formula longer than this takes more than a few milliseconds.
_QUICK_LENGTH = 300


def _echo(scene: Any, given: Any) -> Stream:
    ask = validated(EchoAsk, given)
    if len(ask.formula) > _QUICK_LENGTH:
        yield SLOW
    surface = typed_surface(ask.formula, None if ask.based_on is None else named_surface(ask.based_on))
    loss_function = surface.loss_function
    yield Echo(type="echo", tex=list(surface.tex), sliders=list(loss_function.parameters), has_table=loss_function.rows > 0)


def _probe(name: str, scene: Any, ask: Any) -> Stream:
    if name == "critical":
        yield SLOW
    yield from probe(name, validated(Scene, scene), validated(ProbeAsk, ask))


JOBS: dict[str, Job] = {
    "echo": _echo,
    "step": lambda scene, ask: inside_step(validated(Scene, scene), validated(StepAsk, ask)),
    **{name: partial(_probe, name) for name in PROBES},
}
