"""Small questions about a surface: its layers, its table's model, and the error of finite differences."""

from collections.abc import Callable, Iterator
from typing import Annotated, Literal, cast

import jax
import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from talweg.core.arrays import Floats
from talweg.core.program_files import stored
from talweg.core.stream import Stream
from talweg.jobs.declaration import Cost, Job, job
from talweg.problems.problem import Live, Program
from talweg.problems.surface.inputs import Setting
from talweg.problems.surface.probes import PROBES, probe, probe_function
from talweg.problems.surface.problem import SurfaceProblem
from talweg.scene import Schema


class ProbeAsk(Schema):
    numbers: Annotated[list[float], Field(max_length=100)]


class Arrays(TypedDict):
    type: Literal["arrays"]
    arrays: dict[str, Floats]


class ProbeLayout(TypedDict):
    """How an exported page calls a probe."""

    program: str
    size: int
    # Of its results, in order.
    names: list[str]


def _result_names(probe: Program) -> list[str]:
    examples = (jax.ShapeDtypeStruct(shape, np.float64) for shape in probe.shapes)
    with jax.enable_x64(True):
        return list(jax.jit(probe.function).eval_shape(*examples))


def carried_probe(name: str, probe: Program) -> tuple[Program, ProbeLayout]:
    # Under `jit` it is traced only once, for its names here and for its translation later.
    function, shapes = probe.function, cast(tuple[tuple[int], tuple[int]], probe.shapes)
    program = Program(lambda *arguments: list(jax.jit(function)(*arguments).values()), shapes)
    return program, ProbeLayout(program=name, size=shapes[1][0], names=stored(_result_names, probe))


def _probe_job(name: str, cost: Cost, is_shown: Callable[[SurfaceProblem], bool]) -> Job:
    def carry(problem: SurfaceProblem) -> Iterator[Live]:
        if is_shown(problem):
            loss_function, plot = PROBES[name].needs(problem.surface, problem.carried_loss)
            function = probe_function(name, loss_function, plot)
            program, layout = carried_probe(
                name, Program(function, ((Setting.size(loss_function),), (PROBES[name].size,)))
            )
            yield Live({name: program}, layout)

    @job(name, cost, carry)
    def answer(problem: SurfaceProblem, ask: ProbeAsk) -> Stream[Arrays]:
        yield Arrays(type="arrays", arrays=(yield from probe(name, problem.scene, ask.numbers)))

    return answer


def _for_layers(*layers: str) -> Callable[[SurfaceProblem], bool]:
    return lambda problem: problem.scene.view.shows("layers") or bool({*layers} & {*problem.scene.view.layers})


critical = _probe_job("critical", "brief", _for_layers("critical"))
field = _probe_job("field", "drag", _for_layers("field"))
flow = _probe_job("flow", "drag", _for_layers("flow", "limit"))
curvature = _probe_job("curvature", "drag", _for_layers("curvature"))
differences = _probe_job("differences", "drag", lambda problem: problem.scene.view.shows("options"))
model = _probe_job("model", "drag", lambda problem: bool(problem.surface.plot) and problem.scene.view.shows("data"))
