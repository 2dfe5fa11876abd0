"""The programs that keep a function's scene live with no server. Its paths are called as a surface's are.

In many dimensions the page keeps some points of each run, and passes them to the programs of the plane and the views.
"""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any

import jax
import numpy as np
from typing_extensions import TypedDict

from talweg.core.limits import MAX_OFFLINE_FUNCTION_PARAMETERS, MAX_OFFLINE_FUNCTION_WORK
from talweg.core.stream import finish
from talweg.core.tracing import plain
from talweg.problems.function.inputs import Inputs, chunk_length, setting_size, unpack
from talweg.problems.function.loss import FunctionLoss
from talweg.problems.function.paths import frame_steps
from talweg.problems.function.plane import LOST, grid_size, plane_through, shadow
from talweg.problems.function.recorded import measuring_program
from talweg.problems.function.runner import Runner, chunk_function, chunk_shapes, series_names
from talweg.problems.function.sampling import flat_loss, spectrum_function
from talweg.problems.function.sides import Side, side_frames, theory_rates
from talweg.problems.function.tape import MOST_VARIABLES
from talweg.problems.function.verdict import judge_function, summary_size
from talweg.problems.heights import heights
from talweg.problems.problem import Live, Program
from talweg.problems.runs import optimizer_of, translated_runs
from talweg.problems.subspace import Subspace, mesh
from talweg.problems.surface.inputs import PathConfig
from talweg.problems.surface.offline import LossLayout, export_configs, laid_out, live_chunks
from talweg.scene import Run

_NUMBER = np.float64(0)
_WINDOW = ((_NUMBER,) * 2,) * 2
_DIMENSIONS: Any = jax.export.symbolic_shape("frames, n", constraints=["n >= 2", f"n <= {MOST_VARIABLES}"])
# The second is the size of a formula that is given as data.
_FRAMES, ANY_SIZE = _DIMENSIONS[0], _DIMENSIONS[1]


class SliceLayout(TypedDict):
    # The statuses of runs that the plane is not made from.
    lost: tuple[str, ...]


def browser_work(loss: FunctionLoss, run: Run, cost: int) -> int:
    """In plain steps. Some thirty of Newton's factorise the Hessian, which a browser does far more slowly."""
    return cost + 4 * loss.dimension**3 * optimizer_of(run).exact_hessian


def obstacle(size: int, work: int) -> str:
    """Why a page cannot compute runs of so many parameters and plain steps, or nothing."""
    if size > MAX_OFFLINE_FUNCTION_PARAMETERS:
        return f"a browser takes functions of up to {MAX_OFFLINE_FUNCTION_PARAMETERS:,} numbers, and this has {size:,}"
    # A curve is as quick as a surface, and has the same limit.
    if size > 1 and (excess := work / MAX_OFFLINE_FUNCTION_WORK) > 1:
        return f"its runs need {math.ceil(10 * excess) / 10:g} times the most work that a browser is given"
    return ""


def _floats(*shape: Any) -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct(shape, np.float64)


def _points(loss: FunctionLoss) -> dict[str, Any]:
    return {"points": _floats(_FRAMES, loss.dimension), "frames": _FRAMES}


def loss_layout(inputs: Inputs) -> LossLayout:
    starts = (f"start.{place}" for place in range(len(inputs.scene.start)))
    return laid_out([*starts, *dict(inputs.named())], inputs.loss.data)


def live_paths(inputs: Inputs, any_runs: bool = False) -> Live:
    """With `any_runs`, the page may be given a recorded run that the scene lacks."""
    loss, scene = inputs
    programs, layout = live_chunks(
        {
            config: (series_names(config), Program(chunk_function(config), chunk_shapes(config)))
            for config in export_configs(scene, loss)
        },
        Program(judge_function(loss), ((summary_size(loss),),)),
        measuring_program(loss) if any_runs or translated_runs(scene) != scene.runs else None,
        **loss_layout(inputs),
        chunk=chunk_length(loss),
        normals=2 * loss.dimension,
        table_rows=loss.rows,
        grid_sizes={},
    )
    frames = Program(lambda steps: frame_steps(steps, loss.dimension), {"steps": _NUMBER})
    return Live({**programs, "frames": frames} if loss.dimension != 1 else programs, layout)


def live_planes(loss: FunctionLoss, kinds: Iterable[str]) -> Live:
    """The plane of each kind through the runs' points, given one after another, and the shadows on any plane."""

    def through(kind: str, points: Any, frames: Any, centre: Any, coordinates: Any) -> dict[str, Any]:
        plane, explained = finish(plane_through([points], centre, kind, coordinates))
        return {**vars(plane), "explained": explained}

    given = _points(loss) | {"centre": _floats(loss.dimension), "coordinates": (_NUMBER,) * 2}
    programs = {f"plane.{kind}": Program(partial(through, kind), given) for kind in kinds}
    return Live(
        programs | {"shadow": Program(lambda frames, **given: shadow(**given), _points(loss) | _plane(loss))},
        SliceLayout(lost=LOST),
    )


def _plane(loss: FunctionLoss) -> dict[str, Any]:
    return {"origin": _floats(loss.dimension), "axes": _floats(2, loss.dimension)}


def live_grids(loss: FunctionLoss) -> Live:
    def grid(size: int, numbers: Any, origin: Any, axes: Any, window: Any) -> dict[str, Any]:
        at: Any = flat_loss(loss, numbers)
        plane = Subspace(origin, axes, window)
        losses = jax.lax.map(lambda place: at(plane.weights_at(place)), mesh(window, size)).reshape(size, size)
        return {"window": plain(jax.numpy.array(window)), "size": size, "loss": losses, "height": heights(losses)}

    given = _plane(loss) | {"numbers": _floats(setting_size(loss)), "window": _WINDOW}
    sizes = {"coarse": grid_size(loss, False), "fine": grid_size(loss, True)}
    return Live({f"slice.{name}": Program(partial(grid, size), given) for name, size in sizes.items()})


def live_sides(inputs: Inputs, sides: Iterable[Side]) -> Live:
    """For each view, which of a run's points it is taken at, and its values there."""
    loss, scene = inputs

    def values(side: Side, numbers: Any, points: Any, frames: Any) -> dict[str, Any]:
        if side == "spectrum":
            return {"values": jax.lax.map(partial(spectrum_function(loss), numbers), points), "strengths": ()}
        modes = side == "modes" and loss.function.modes(loss.split(points), unpack(loss, numbers).params)
        return dict(zip(("values", "strengths"), modes or (points, ()), strict=True))

    def rates(config: PathConfig, numbers: Any) -> Any:
        _, setting, stepper = Runner.unpack(config, numbers)
        modes = loss.function.modes(loss.split(setting.start[0]), setting.params)
        assert modes is not None
        return theory_rates(loss, config.optimizer, {**stepper.values, "noise": setting.noise}, modes[1])

    programs = {}
    for side in sides:
        programs[f"side.{side}"] = Program(
            partial(values, side), _points(loss) | {"numbers": _floats(setting_size(loss))}
        )
        programs[f"side.{side}.frames"] = Program(partial(side_frames, side), {"count": _NUMBER})
        for config in export_configs(scene, loss) if side == "modes" else ():
            given = {"numbers": _floats(setting_size(loss) + len(config.free))}
            programs[f"rates.{config.key}"] = Program(partial(rates, config), given)
    return Live(programs)
