"""A function of many parameters: its loss over a plane, the runs' shadows there, and the views beside it."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from typing_extensions import TypedDict

from talweg.core.arrays import Floats
from talweg.core.errors import SceneError
from talweg.core.stream import Stream, Work, each
from talweg.jobs.declaration import Recorded, job
from talweg.jobs.landscape import LandscapeAsk
from talweg.problems.function import offline
from talweg.problems.function.plane import loss_grid, plane_kind, shadow
from talweg.problems.function.problem import ExportedFunction, FunctionProblem
from talweg.problems.function.sampling import spectrum
from talweg.problems.function.sides import MOST_FRAMES, Side, side_frames, theory_rates
from talweg.problems.plane import LossGrid, widened
from talweg.problems.problem import Live
from talweg.problems.runs import as_run, optimizer_of
from talweg.problems.surface.catalogue import surface_options
from talweg.scene import Run, Schema
from talweg.scene.base import Window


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


def _kinds_on_show(problem: ExportedFunction) -> list[str]:
    """The planes that an exported page may come to show."""
    view = problem.scene.view
    if problem.loss.dimension == 1:
        return []
    kinds = ("pca", "random", "coordinates") if view.shows("view") and problem.runs_offline else [view.function.plane]
    return [kind for kind in kinds if kind != "none"]


def _carry_grids(problem: ExportedFunction) -> Iterator[Live | Recorded]:
    if _kinds_on_show(problem):
        yield offline.live_grids(problem.carried.loss) if problem.runs_offline else Recorded(problem)


def _carry_planes(problem: ExportedFunction) -> Iterator[Live | Recorded]:
    kinds = _kinds_on_show(problem)
    if not problem.runs_offline:
        yield from [Recorded(problem)] * bool(kinds)
    # A step is laid in a plane, even if none is on show.
    elif kinds or (problem.loss.dimension > 1 and problem.scene.view.shows_steps):
        yield offline.live_planes(problem.carried.loss, kinds or [plane_kind(problem.scene)])


@job("slice", "brief", _carry_grids)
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


@job("shadows", "drag", _carry_planes)
def shadows(problem: FunctionProblem) -> Stream[Shadows]:
    plane, found = (yield from _in_many_dimensions(problem).slice()).plane, []
    for steps, points, _ in (yield from each(map(problem.trajectory, problem.scene.runs))):
        place = shadow(plane.origin, plane.axes, points)
        found.append(Shadow(step=steps.astype(np.float32), x=place["x"], y=place["y"]))
    yield Shadows(type="shadows", runs=found)


class SideAsk(Schema):
    side: Side


class SideFrames(TypedDict):
    step: Floats
    # [frame, value]: errors, pixels or eigenvalues.
    values: Floats
    # Of each mode: its strength, and the factor by which theory has a step shrink its error, or NaN.
    strengths: Floats
    rates: Floats


class SideMessage(TypedDict):
    type: Literal["side"]
    runs: list[SideFrames]


def _frames(problem: FunctionProblem, run: Run, side: Side) -> Work[SideFrames]:
    steps, points, _ = yield from problem.trajectory(run)
    if len(steps) > MOST_FRAMES[side]:
        chosen = np.unique(side_frames(side, len(steps)))
        steps, points = steps[chosen], points[chosen]
    loss, optimizer = problem.loss, optimizer_of(run)
    values: Any = points
    strengths = rates = np.zeros(0)
    if side == "spectrum":
        values = yield from each(spectrum(problem.inputs, point) for point in points)
    elif side == "modes" and (modes := loss.function.modes(loss.split(points), loss.function.prepared(problem.params))):
        values, strengths = modes
        numbers = {
            each.name: each.number(run.options[each.name])
            for each in surface_options(optimizer)
            if each.name in run.options
        }
        rates = theory_rates(loss, optimizer, numbers | {"noise": as_run(problem.scene, run).noise}, strengths)
    with np.errstate(over="ignore"):
        return SideFrames(step=steps.astype(np.float32), values=np.array(values, "f"), strengths=strengths, rates=rates)


def _carry_side(problem: ExportedFunction) -> Iterator[Live | Recorded]:
    view = problem.scene.view
    # Left to itself, the page shows the first, if the function has a view of its own or no plane is on show.
    wanted = problem.sides[: 1 if view.function.plane == "none" or problem.sides[1:] else 0]
    sides = [side for side in problem.sides if side == view.function.side] or wanted
    if not problem.runs_offline:
        yield from (Recorded(problem, {"side": side}, {"ask.side": side}) for side in sides)
    elif sides := problem.sides if view.shows("view") else sides:
        yield offline.live_sides(problem.carried, sides)


@job("side", "drag", _carry_side)
def side(problem: FunctionProblem, ask: SideAsk) -> Stream[SideMessage]:
    if ask.side not in problem.sides:
        raise SceneError("side", f"this function has no view {ask.side!r}.")
    yield SideMessage(
        type="side", runs=(yield from each(_frames(problem, run, ask.side) for run in problem.scene.runs))
    )
