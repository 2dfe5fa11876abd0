"""Inside one step of a run on a surface or a function."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from talweg.core.arrays import Floats
from talweg.core.errors import SceneError
from talweg.core.limits import MAX_RUNS, MAX_STEPS
from talweg.core.options import Condition
from talweg.core.stream import Stream
from talweg.jobs.declaration import job
from talweg.jobs.probes import ProbeLayout, carried_probe
from talweg.optimizers import Optimizer
from talweg.optimizers.parts import Kind, Tone
from talweg.problems import Problem
from talweg.problems.problem import Live
from talweg.problems.runs import live_run, optimizer_of
from talweg.scene import Schema


class StepAsk(Schema):
    run: Annotated[int, Field(ge=0, lt=MAX_RUNS)]
    # The steps taken before this one.
    done: Annotated[int, Field(ge=0, lt=MAX_STEPS)]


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
    # A function's vectors are cut short, and those that are drawn come again in its plane, as `plane.NAME`.
    arrays: dict[str, Floats]


class StepLayout(TypedDict):
    probe: ProbeLayout
    parts: list[PartInfo]


def _parts(optimizer: Optimizer) -> list[PartInfo]:
    return [
        PartInfo(name=p.name, kind=p.kind, tex=p.tex, working=p.working, title=p.title, tone=p.tone, when=p.when)
        for p in optimizer.parts
    ]


def _carry(problem: Problem) -> Iterator[Live]:
    if problem.runs_offline and problem.scene.view.shows_steps and (probes := problem.live_steps()):
        programs, layouts = {}, {}
        for key, (optimizer, probe) in probes.items():
            programs[f"step.{key}"], layout = carried_probe(f"step.{key}", probe)
            layouts[key] = StepLayout(probe=layout, parts=_parts(optimizer))
        yield Live(programs, layouts)


@job("step", "drag", _carry)
def step(problem: Problem, ask: StepAsk) -> Stream[Step]:
    scene = problem.scene
    if ask.run >= len(scene.runs) or ask.done >= scene.steps:
        raise SceneError("ask", f"this scene has {len(scene.runs)} runs of {scene.steps} steps. Ask about one of them.")
    run = live_run(scene, ask.run)
    yield Step(type="step", parts=_parts(optimizer_of(run)), arrays=(yield from problem.inside_step(run, ask.done)))
