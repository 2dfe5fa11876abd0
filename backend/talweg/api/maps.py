"""Maps from Python. Each takes a scene as `talweg.run` does, and raises `ValueError` if anything is bad."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from talweg.analysis.basins import python_size, start_grid
from talweg.analysis.cloud import QUANTILES, by_run, release
from talweg.analysis.curve_maps import start_ends
from talweg.analysis.hypermap import Hypergrid
from talweg.analysis.theory import theory
from talweg.api.map_results import BasinRun, Basins, CloudCopies, Clouds, Hypermap, Race
from talweg.api.scenes import problem_of
from talweg.api.waiting import with_progress
from talweg.core.errors import check_size
from talweg.core.limits import MAX_WORK
from talweg.core.parallel import in_parallel
from talweg.core.status import STATUSES
from talweg.core.stream import finish, items
from talweg.jobs.basins import BasinAsk
from talweg.jobs.cloud import CloudAsk
from talweg.jobs.curve import CurveAsk
from talweg.jobs.hypermap import HyperAsk
from talweg.jobs.tune import tune as tuning
from talweg.problems import Problem
from talweg.problems.function.problem import FunctionProblem
from talweg.problems.outcomes import UNLISTED, shares
from talweg.problems.runs import optimizer_of
from talweg.problems.surface.budget import largest_size
from talweg.problems.surface.inputs import spec_of
from talweg.problems.surface.problem import SurfaceProblem
from talweg.problems.sweep import Ends
from talweg.scene import Run, Scene, Source, validated
from talweg.scene.maps import Axis
from talweg.scene.view import View

# As objects, a name takes 8 bytes a cell.
_STATUS_NAMES = np.array(STATUSES, object)


def _showing(scene: Scene, **maps: Any) -> View:
    return scene.view.changed(maps=scene.view.maps.changed(**maps))


def _live(scene: Source) -> Problem:
    """Without its recorded runs, which cannot be taken from another start or seed."""
    problem = problem_of(scene)
    return problem.changed(runs=problem.scene.live_runs)


def _endings(run: Run, ends: Ends, shape: tuple[int, ...]) -> dict[str, Any]:
    last = {name: values.reshape(shape) for name, values in ends.measures.items()}
    return {
        "optimizer": run.optimizer,
        "label": run.label,
        "end": np.stack([last[axis] for axis in "xy" if axis in last], axis=-1) if "x" in last else None,
        **{name: last[name] for name in ("loss", "test_loss", "test_accuracy") if name in last},
        "status": _STATUS_NAMES.take(ends.status).reshape(shape),
    }


def _arrivals(run: Run, ends: Ends, outcomes: np.ndarray) -> dict[str, Any]:
    minimum = np.where(outcomes < UNLISTED, outcomes, np.int16(-1))
    return {**_endings(run, ends, outcomes.shape), "minimum": minimum, "shares": shares(outcomes)}


def _curve_basins(problem: FunctionProblem, resolution: int, window: Any) -> Basins:
    checked, minima = problem.scene, problem.shape().minima()
    # A second span, such as a zoomed view has, is one of losses.
    span = validated(CurveAsk, {"span": window[0] if np.ndim(window) == 2 else window}).span
    size = validated(BasinAsk, {"resolution": resolution}).resolution
    x, runs = np.linspace(*span or spec_of(checked).domain[0], size), []
    for run in checked.runs:
        ends = finish(start_ends(problem, run, x))
        runs.append(BasinRun(steps=ends.steps_taken(checked.steps), **_arrivals(run, ends, minima.outcomes(ends))))
    return Basins(scene=checked, view=_showing(checked, show="basins"), x=x, y=None, minima=minima.listed, runs=runs)


def basins(scene: Source, resolution: int | None = None, window: Sequence[Sequence[float]] | None = None) -> Basins:
    """Run every optimizer from each point of a grid that spans `window`, [[x0, x1], [y0, y1]], or the domain.

    On a curve the grid is one row, and the window is [[x0, x1]].
    The `resolution` is by default 256, or what optimizers in Python can do in under a minute.
    """
    problem = _live(scene)
    if isinstance(problem, FunctionProblem) and problem.loss.dimension == 1:
        return _curve_basins(problem, 256 if resolution is None else resolution, window)
    problem = problem.as_a(SurfaceProblem)
    every = range(len(problem.scene.runs))
    resolution = min(256, python_size(problem, every)) if resolution is None else resolution
    checked, ask = problem.scene, validated(BasinAsk, {"resolution": resolution, "window": window})
    size = ask.resolution
    check_size("resolution", size, largest_size(sum(map(problem.cost, checked.runs)), 2))
    check_size("resolution", size, python_size(problem, every, 4 * MAX_WORK))
    grid = finish(start_grid(problem, ask.window, every))
    runs = []
    for index, run in enumerate(checked.runs):
        work, each = items(in_parallel(grid.compute, grid.tiles(index, size))), grid.tilers[index].size / size**2
        tiles, outcomes = zip(*with_progress(work, [run], each), strict=True)
        ends = Ends.joined(tiles)
        steps = ends.steps_taken(checked.steps).reshape(size, size)
        runs.append(BasinRun(steps=steps, **_arrivals(run, ends, np.concatenate(outcomes).reshape(size, size))))
    x, y = grid.sides(size)
    view = _showing(checked, show="basins", resolution=size).changed(window=ask.window)
    return Basins(scene=checked, view=view, x=x, y=y, minima=grid.minima.listed, runs=runs)


def hypermap(
    scene: Source, run: int = 0, axes: Sequence[str | Mapping[str, Any]] = (), resolution: int | None = None
) -> Hypermap:
    """Repeat one run over a grid of one or two of its options, by default its main ones.

    An axis is an option's name, or such as `{"option": "lr", "range": [0.001, 1], "scale": "log"}`.
    """
    listed = [axes] if isinstance(axes, str | Mapping) else axes
    named = [{"option": axis} if isinstance(axis, str) else axis for axis in listed]
    problem = problem_of(scene)
    size = problem.sweep_type.resolution if resolution is None else resolution
    checked, ask = problem.scene, validated(HyperAsk, {"run": run, "axes": named, "resolution": size})
    mapped, sides, sweep = grid = Hypergrid.of(problem, ask.run, ask.axes)
    if resolution is None and optimizer_of(mapped).runs_in_python:
        ask = ask.changed(resolution=sweep.passes(sweep.resolution)[-1])
    check_size("resolution", ask.resolution, finish(grid.largest_size()))
    tiles = with_progress(items(sweep.ends(grid.settings(ask.resolution))), [mapped], ask.resolution ** -len(sides))
    ends, known = Ends.joined(tiles), finish(theory(problem, mapped, sides))
    shape = (ask.resolution,) * len(sides)
    spans = [Axis(option=side.option.name, range=side.range, scale=side.scale) for side in sides]
    return Hypermap(
        scene=checked,
        view=_showing(checked, show="hypermap", run=ask.run, axes=spans, resolution=ask.resolution),
        axes={side.option.name: side.cells(ask.resolution) for side in sides},
        steps=ends.steps_taken(checked.steps).reshape(shape),
        boundary={side.option.name: side.at(line) for side, line in zip(sides, known["boundary"], strict=True)}
        if known
        else None,
        optimum=known["optimum"]["options"] if known and known["optimum"] else None,
        **_endings(mapped, ends, shape),
    )


def tune(scene: Source) -> Race:
    """Tune every run on the same budget. The result holds the tuned `scene`, and can be given as one."""
    problem = problem_of(scene)
    messages = items(tuning.answer(problem, None))
    *_, tuned = with_progress(messages, problem.scene.runs, lambda message: message.get("progress", 1))
    return Race(view=problem.scene.view, **{key: value for key, value in tuned.items() if key != "type"})


def cloud(scene: Source, copies: int = 300) -> Clouds:
    """Release seeded copies of every run. Copy i is the single run with the scene's seed plus i."""
    released = finish(release(_live(scene), validated(CloudAsk, {"copies": copies}).copies))
    work, runs_of = items(in_parallel(released.compute, released.tiles)), released.problem.scene.runs
    gathered = by_run([copy for tile in with_progress(work, runs_of, 1 / len(released.tiles)) for copy in tile])
    runs = [
        CloudCopies(
            path=own.tracks[..., :2], bands=own.bands(), **_arrivals(run, own.ends, released.minima.outcomes(own.ends))
        )
        for run, own in zip(released.problem.scene.runs, gathered, strict=True)
    ]
    return Clouds(
        scene=released.problem.scene,
        view=_showing(released.problem.scene, show="cloud", copies=len(released.seeds)),
        seeds=released.seeds,
        frames=released.frames,
        quantiles=QUANTILES,
        minima=released.minima.listed,
        runs=runs,
    )
