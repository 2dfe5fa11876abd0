"""A function of many parameters: its loss over a plane, the runs' shadows there, and the views beside it."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from typing_extensions import TypedDict

from talweg.analysis.theory import is_linear
from talweg.core.arrays import Floats
from talweg.core.errors import SceneError
from talweg.core.stream import Stream, Work, each
from talweg.jobs.declaration import Recorded, job
from talweg.jobs.landscape import LandscapeAsk
from talweg.optimizers.closed_forms import LINEAR_RULES
from talweg.problems.function.plane import loss_grid
from talweg.problems.function.problem import FunctionProblem, Side
from talweg.problems.function.sampling import spectrum
from talweg.problems.plane import LossGrid, widened
from talweg.problems.runs import optimizer_of
from talweg.scene import Run, Schema
from talweg.scene.base import Window

# The most points of a run at which each view is taken.
MOST_FRAMES: dict[Side, int] = {"modes": 2**12, "picture": 96, "spectrum": 24}


class SliceMessage(TypedDict):
    """The plane of `view.function`."""

    type: Literal["slice"]
    # The whole picture. The grid covers this, or the window asked for.
    window: Window
    # [2, parameters], of unit length.
    axes: Floats
    # The share of the paths' variance along each axis.
    explained: tuple[float, float]
    # Where the start is until it is dragged.
    home: tuple[float, float]
    grid: LossGrid


def _in_many_dimensions(problem: FunctionProblem) -> FunctionProblem:
    if problem.loss.dimension == 1:
        raise SceneError("surface", "this needs a function of many variables.")
    return problem


def _carry_plane(problem: FunctionProblem) -> Iterator[Recorded]:
    if problem.loss.dimension > 1 and problem.scene.view.function.plane != "none":
        yield Recorded(problem)


@job("slice", "brief", _carry_plane)
def slice_(problem: FunctionProblem, ask: LandscapeAsk) -> Stream[SliceMessage]:
    plane, explained = yield from _in_many_dimensions(problem).slice()
    whole = widened(plane.window, ask.shape) if ask.shape else plane.window
    x, y = plane.project(np.array(problem.scene.view.function.anchor or problem.scene.start)).tolist()
    grid = yield from loss_grid(problem.inputs, plane, ask.window or whole, ask.fine)
    yield SliceMessage(type="slice", window=whole, axes=plane.axes, explained=explained, home=(x, y), grid=grid)


class Shadow(TypedDict):
    step: Floats
    x: Floats
    y: Floats


class Shadows(TypedDict):
    type: Literal["shadows"]
    runs: list[Shadow]


@job("shadows", "drag", _carry_plane)
def shadows(problem: FunctionProblem) -> Stream[Shadows]:
    plane, found = (yield from _in_many_dimensions(problem).slice()).plane, []
    for steps, points, _ in (yield from each(map(problem.trajectory, problem.scene.runs))):
        x, y = plane.project(points).T
        found.append(Shadow(step=steps.astype(np.float32), x=x, y=y))
    yield Shadows(type="shadows", runs=found)


class SideAsk(Schema):
    side: Side


class SideFrames(TypedDict):
    step: Floats
    # [frame, value]: errors, pixels or eigenvalues.
    values: Floats
    # Of each mode: its strength, and the factor by which theory has a step shrink its error, if theory knows.
    strengths: Floats
    rates: Floats


class SideMessage(TypedDict):
    type: Literal["side"]
    runs: list[SideFrames]


def _rates(problem: FunctionProblem, run: Run, curvatures: np.ndarray) -> Work[np.ndarray]:
    if run.is_recorded:
        return np.zeros(0)
    is_exact = not (problem.is_random(run) or run.options["weight_decay"]) and run.options["gradient"] == "exact"
    if not (is_exact and is_linear(run, []) and (yield from problem.curvatures(run))):
        return np.zeros(0)
    return LINEAR_RULES[optimizer_of(run)].contraction(run.options["lr"] * curvatures, run.options.get("momentum", 0))


def _frames(problem: FunctionProblem, run: Run, side: Side) -> Work[SideFrames]:
    steps, points, _ = yield from problem.trajectory(run)
    if len(steps) > MOST_FRAMES[side]:
        chosen = np.unique(np.geomspace(1, len(steps), MOST_FRAMES[side]).round().astype(int)) - 1
        steps, points = steps[chosen], points[chosen]
    values: Any = points
    strengths = rates = np.zeros(0)
    if side == "spectrum":
        values = yield from each(spectrum(problem.inputs, point) for point in points)
    elif side == "modes" and (modes := problem.loss.function.modes(problem.loss.split(points), problem.params)):
        values, strengths = modes
        rates = yield from _rates(problem, run, strengths)
    with np.errstate(over="ignore"):
        return SideFrames(step=steps.astype(np.float32), values=np.array(values, "f"), strengths=strengths, rates=rates)


def _carry_side(problem: FunctionProblem) -> Iterator[Recorded]:
    view = problem.scene.view
    # Left to itself, the page shows the first, if the function has a view of its own or no plane is on show.
    wanted = problem.sides[: 1 if view.function.plane == "none" or problem.sides[1:] else 0]
    for side in (view.function.side,) if view.function.side in problem.sides else wanted:
        yield Recorded(problem, {"side": side}, {"ask.side": side})


@job("side", "drag", _carry_side)
def side(problem: FunctionProblem, ask: SideAsk) -> Stream[SideMessage]:
    if ask.side not in problem.sides:
        raise SceneError("side", f"this function has no view {ask.side!r}.")
    yield SideMessage(
        type="side", runs=(yield from each(_frames(problem, run, ask.side) for run in problem.scene.runs))
    )
