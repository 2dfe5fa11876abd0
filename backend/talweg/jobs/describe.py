"""What the page needs to draw a scene's controls."""

from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from talweg.core.limits import MAX_RUNS
from talweg.core.options import Option
from talweg.core.stream import Stream
from talweg.jobs.declaration import job
from talweg.optimizers import OPTIMIZERS
from talweg.optimizers.base import Equation
from talweg.problems import Problem
from talweg.problems.function.describe import FunctionInfo
from talweg.problems.network.describe import NetworkInfo
from talweg.problems.runs import optimizer_of
from talweg.problems.surface.problem import SurfaceInfo
from talweg.scene import Run, Scene


class OptimizerEntry(TypedDict):
    name: str
    title: str
    family: str
    help: str


class RunInfo(TypedDict):
    title: str
    help: str
    source: str
    rule: tuple[Equation, ...]
    options: list[Option]
    # Those that a hyperparameter map can vary, once their `when` holds.
    axes: list[str]
    # In an exported page: whether it is only replayed there, since its optimizer runs in Python.
    is_recording: bool


class Description(TypedDict):
    """A scene with every default filled in, and what the page needs to draw its controls."""

    type: Literal["description"]
    scene: Scene
    # The problem's `details`, under its key in the scene.
    surface: NotRequired[SurfaceInfo | FunctionInfo]
    network: NotRequired[NetworkInfo]
    recorded: NotRequired[None]
    # Those at the scene's top level.
    options: list[Option]
    runs: list[RunInfo]
    # What can be added, and what the problem opens with.
    optimizers: list[OptimizerEntry]
    race: tuple[str, ...]
    max_runs: int


def run_info(problem: Problem, run: Run) -> RunInfo:
    optimizer = optimizer_of(run)
    return RunInfo(
        title=optimizer.title,
        help=optimizer.help,
        source=optimizer.source,
        rule=optimizer.rule,
        options=problem.offered(run),
        axes=list(problem.axis_options(run)),
        is_recording=False,
    )


def description(problem: Problem) -> Description:
    details: Any = {problem.scene.kind: problem.details()}
    return (
        Description(
            type="description",
            scene=problem.scene,
            options=problem.scene_options(),
            runs=[run_info(problem, run) for run in problem.scene.runs],
            optimizers=[
                OptimizerEntry(name=optimizer.name, title=optimizer.title, family=optimizer.family, help=optimizer.help)
                for optimizer in OPTIMIZERS.values()
                if not problem.refusal(optimizer)
            ],
            race=problem.race,
            max_runs=MAX_RUNS,
        )
        | details
    )


def live_description(exported: Problem) -> Description:
    """Without the options that a translated program has fixed."""
    described = description(exported)
    for run, info in zip(exported.scene.runs, described["runs"], strict=True):
        info["is_recording"] = optimizer_of(run).runs_in_python
        info["options"] = [each for each in info["options"] if exported.is_live(run, each) and not info["is_recording"]]
    return described


@job("describe", "brief")
def describe(problem: Problem) -> Stream[Description]:
    yield description(problem)
