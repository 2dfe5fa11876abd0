"""A network's loss over a plane of weights, and along the line between two solutions."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from typing_extensions import TypedDict

from talweg.core.arrays import Floats
from talweg.core.stream import SLOW, Stream
from talweg.jobs.declaration import Recorded, job
from talweg.jobs.grid import Grid
from talweg.problems import Problem
from talweg.problems.network.landscape import LINE, ProjectedPath, losses_between, plane_in_view, sample_for
from talweg.problems.network.model import Model
from talweg.problems.network.offline_landscape import live_landscape, live_line
from talweg.problems.network.plan import data_of, model_of, network_of
from talweg.problems.network.plane import sound_paths
from talweg.problems.network.problem import ExportedNetwork, NetworkProblem
from talweg.problems.plane import widened
from talweg.problems.problem import Live
from talweg.scene import Scene, Schema
from talweg.scene.base import Window
from talweg.scene.network import HeldPlane
from talweg.scene.network_view import NetworkView, PlaneKind

_MISMATCH = "Choose two runs of the same model."


class LandscapeAsk(Schema):
    # By default the plane's own window.
    window: Window | None = None
    # The plot's width over its height. The plane's own window is widened to fill that at equal scales.
    shape: Annotated[float, Field(ge=0.01, le=100)] | None = None
    # A coarse grid keeps up with a gesture.
    fine: Annotated[bool, Field(strict=True)] = True


class Landscape(TypedDict):
    """The plane of `view.network.plane`, for the model of `view.network.selected` or else the scene's own."""

    type: Literal["landscape"]
    kind: PlaneKind
    # The whole picture. The `Grid` that follows covers this, or the window asked for.
    window: Window
    # The share of the paths' variance along each axis.
    explained: tuple[float, float]
    # The runs on it.
    runs: list[int]
    # A sentence on which loss this is, to be shown with it.
    note: str
    # To drag the start, set the scene's `network.plane` to this with another `start`. Its `start` is where
    # the handle is now. The plane and its grid then stay still until `network.plane` is set to null.
    hold: HeldPlane
    # Whether this is the scene's held plane, in which case `view.network.plane` has no effect.
    held: bool
    # Where the start is until it is dragged.
    home: tuple[float, float]


class Projection(ProjectedPath):
    type: Literal["projection"]
    run: int


class Line(TypedDict):
    """The data loss between the last weights of the runs `view.network.between`, at 0 and 1, and a little beyond."""

    type: Literal["line"]
    runs: tuple[int, int]
    # Why there is no line, if the arrays are empty.
    note: str
    position: Floats
    loss: Floats


def _note(scene: Scene, model: Model) -> str:
    whose = "the scene's" if model == model_of(scene) else "this run's"
    counted, train = int(sample_for(model, data_of(scene)).counted.sum()), data_of(scene).train
    rows = "the training rows" if counted == train else f"{counted:,} of the {train:,} training rows"
    statistics = " Batch normalisation uses those rows' own statistics." * model.batch_norm
    return f"The loss of {whose} model on {rows}, with no penalty or dropout.{statistics}"


def _recorded(problem: Problem, **choices: Any) -> Recorded:
    view = problem.scene.view.changed(network=NetworkView(**choices))
    return Recorded(problem.changed(view=view), when={f"scene.view.network.{key}": choices[key] for key in choices})


def _carry_landscapes(problem: ExportedNetwork) -> Iterator[Live | Recorded]:
    """A recording has one for every choice that the view offers. A figure that names no view shows the landscape."""
    scene, view = problem.scene, problem.scene.view
    parts = [part.partition(":")[0] for part in (view.embed and view.embed.parts) or []]
    if view.shows("landscape") or not {*parts} & {"diagnostics", "diagram", "predictions", "chart"}:
        if problem.runs_offline:
            yield live_landscape(problem.programs, partial(_note, scene))
            return
        differ = any(model_of(scene, run) != model_of(scene) for run in scene.runs)
        selectable = [run for run in range(len(scene.runs)) if differ or run == view.network.selected]
        planes = ("pca", "random") if view.shows("view") else (view.network.plane,)
        for plane, selected in product(planes, (None, *selectable)):
            yield _recorded(problem, plane=plane, selected=selected)


@job("landscape", "long", _carry_landscapes)
def landscape(problem: NetworkProblem, ask: LandscapeAsk) -> Stream[Landscape | Projection | Grid]:
    view = yield from plane_in_view(problem.scene)
    whole = widened(view.plane.window, ask.shape) if ask.shape else view.plane.window
    yield SLOW
    yield Landscape(
        type="landscape",
        kind=view.hold.kind,
        window=whole,
        explained=(yield from view.plane.explained(sound_paths(list(view.trainings.values())))),
        runs=list(view.trainings),
        note=_note(problem.scene, view.plane.model),
        hold=view.hold,
        held=view.hold is network_of(problem.scene).plane,
        home=view.home,
    )
    for run in view.trainings:
        yield Projection(type="projection", run=run, **(yield from view.projection(run)))
    yield Grid(type="grid", **(yield from view.grid(ask.window or whole, ask.fine)))


def _carry_lines(problem: ExportedNetwork) -> Iterator[Live | Recorded]:
    if any(map(problem.scene.view.shows, ("diagnostics", "diagnostics:line"))):
        if problem.runs_offline:
            yield live_line(problem.programs, _MISMATCH)
            return
        yield from (_recorded(problem, between=pair) for pair in product(range(len(problem.scene.runs)), repeat=2))


@job("line", "long", _carry_lines)
def line(problem: NetworkProblem) -> Stream[Line]:
    scene, pair, nothing = problem.scene, problem.scene.view.network.between, np.zeros(0, np.float32)
    runs = [scene.runs[index] for index in pair if index < len(scene.runs)]
    if len(runs) < 2 or model_of(scene, runs[0]) != model_of(scene, runs[1]):
        yield Line(type="line", runs=pair, note=_MISMATCH, position=nothing, loss=nothing)
    else:
        yield Line(type="line", runs=pair, note="", position=LINE, loss=(yield from losses_between(scene, *runs)))
