"""The programs that keep a surface scene live with no server, and all that an engine needs to call them.

Each program is a JavaScript expression for a function from Float64Arrays to a list of them:

    path.KEY    (numbers + options, carry, a chunk's draws) -> [rows, carry, summary]
    path.recorded   (numbers, a batch of points) -> [loss, gradient norm, slope]
    judge       (summary) -> [verdict]
    grid.coarse, grid.fine   (numbers, [x0, x1, y0, y1]) -> [loss, height]
    floor       (numbers) -> [lowest loss]
    tile.KEY, endings   as in `kernel.py`

A run begins with a carry of zeros and takes chunks until its verdict is `finished`. `rows` has
`chunk` numbers for each series in turn.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import jax
import numpy as np
from typing_extensions import TypedDict

from talweg.core.status import STATUSES
from talweg.problems import replay
from talweg.problems.problem import Live, OptionInput, Program
from talweg.problems.runs import translated_runs
from talweg.problems.surface.carried_loss import carried_loss
from talweg.problems.surface.grid import COARSE_SIZE, FINE_SIZE, floor_function, grid_function
from talweg.problems.surface.inputs import CHUNK, PathConfig, Setting, scene_numbers, surface_of
from talweg.problems.surface.kernel import SUMMARY_SHAPE, TILE, TileConfig, ending_function, tile_function
from talweg.problems.surface.loss_function import LossFunction
from talweg.problems.surface.minima import BOTTOMS_SHAPES, bottoms_function
from talweg.problems.surface.quadratic import QUADRATIC_SHAPES, quadratic_function
from talweg.problems.surface.recorded import measuring_program
from talweg.problems.surface.runner import AVERAGE_SERIES, carry_size, chunk_function, series_names
from talweg.problems.surface.verdict import VERDICT, judge_function, summary_size
from talweg.scene import Scene

_GRID_SIZES = {"coarse": COARSE_SIZE, "fine": FINE_SIZE}
# In a row of draws, before the table's ranks.
_NORMAL_COLUMNS = 4
_DIMENSIONS: Any = jax.export.symbolic_shape("points")


class PathLayout(TypedDict):
    program: str
    options: list[OptionInput]
    series: list[str]
    carry_size: int
    # Whether its optimizer draws random numbers of its own.
    random: bool


class LossLayout(TypedDict):
    # Each number's path in the scene's JSON. A null there is passed as 0.
    numbers: list[str]
    # The loss's data follows them. It is zero but at these places.
    data_size: int
    data_places: list[int]
    data_values: list[float]


class SurfaceLayout(LossLayout):
    """How to call a surface's programs."""

    # By optimizer: the options that are compiled in.
    fixed: dict[str, list[str]]
    # By the optimizer's name and the values of those options, joined with commas.
    paths: dict[str, PathLayout]
    # Series that count only while the run's toggle of that name is on.
    optional_series: dict[str, list[str]]
    chunk: int
    # The columns of a row of draws.
    normals: int
    table_rows: int
    verdict: list[str]
    statuses: list[str]
    grid_sizes: dict[str, int]


def _path(config: PathConfig) -> tuple[tuple[str, ...], Program]:
    with jax.enable_x64(True):
        carry = carry_size(config)
    numbers = Setting.size(config.loss_function) + len(config.free)
    shapes = (numbers,), (carry,), (CHUNK, _NORMAL_COLUMNS + config.loss_function.rows)
    return series_names(config), Program(chunk_function(config), shapes)


def export_configs(scene: Scene, loss_function: LossFunction) -> list[PathConfig]:
    return list(dict.fromkeys(PathConfig.for_export(loss_function, run) for run in translated_runs(scene)))


def laid_out(numbers: Iterable[str], data: np.ndarray) -> LossLayout:
    places = np.flatnonzero((data != 0) | np.signbit(data))
    return LossLayout(
        numbers=list(numbers), data_size=data.size, data_places=places.tolist(), data_values=data[places].tolist()
    )


def loss_layout(scene: Scene, loss_function: LossFunction) -> LossLayout:
    return laid_out(scene_numbers(scene), loss_function.data)


def _own_loss(scene: Scene) -> LossFunction:
    return carried_loss(surface_of(scene).loss_function)


def live_chunks(
    paths: Mapping[PathConfig, tuple[Sequence[str], Program]], judge: Program, measure: Program | None, **layout: Any
) -> Live:
    """From each kind of run's series and program, and the keys of `SurfaceLayout` that depend on the loss.

    `measure` is the program for recorded runs.
    """
    layout["fixed"] = {config.optimizer.name: list(dict(config.fixed)) for config in paths}
    layout["paths"] = {
        config.key: PathLayout(
            program=f"path.{config.key}",
            options=[OptionInput(name=option.name, choices=list(option.choices)) for option in config.free],
            series=list(series),
            random=config.optimizer.random,
            carry_size=list(program.shapes)[1][0],  # type: ignore[typeddict-item]
        )
        for config, (series, program) in paths.items()
    }
    layout |= {"optional_series": {"average": list(AVERAGE_SERIES)}, "verdict": list(VERDICT)}
    programs = {f"path.{config.key}": program for config, (_, program) in paths.items()}
    programs |= {replay.PROGRAM: measure} if measure else {}
    return Live({"judge": judge, **programs}, layout | {"statuses": list(STATUSES)})


def live_paths(scene: Scene, loss_function: LossFunction | None = None, any_runs: bool = False) -> Live:
    """With `any_runs`, the page may be given a recorded run that the scene lacks."""
    loss_function = loss_function or _own_loss(scene)
    return live_chunks(
        {config: _path(config) for config in export_configs(scene, loss_function)},
        Program(judge_function(loss_function), ((summary_size(loss_function),),)),
        measuring_program(loss_function) if any_runs or translated_runs(scene) != scene.runs else None,
        **loss_layout(scene, loss_function),
        chunk=CHUNK,
        normals=_NORMAL_COLUMNS,
        grid_sizes=dict(_GRID_SIZES),
        table_rows=loss_function.rows,
    )


def live_grid(scene: Scene, loss_function: LossFunction | None = None) -> Live:
    loss_function = loss_function or _own_loss(scene)
    shapes = (Setting.size(loss_function),), (4,)
    return Live({f"grid.{name}": Program(grid_function(loss_function, n), shapes) for name, n in _GRID_SIZES.items()})


def _tile(tiling: TileConfig) -> Program:
    loss_function = tiling.config.loss_function
    numbers = Setting.size(loss_function) + len(tiling.config.free)
    draws = (*_DIMENSIONS, _NORMAL_COLUMNS + loss_function.rows)
    return Program(tile_function(tiling), ((numbers,), (len(tiling.varied), TILE), (), draws))


def live_maps(scene: Scene, loss_function: LossFunction) -> Live:
    """What maps need besides, where a page computes them."""
    numbers, configs = (Setting.size(loss_function),), export_configs(scene, loss_function)
    return Live(
        {
            "bottoms": Program(bottoms_function(loss_function), (numbers, *BOTTOMS_SHAPES)),
            "quadratic": Program(quadratic_function(loss_function), (numbers, *QUADRATIC_SHAPES)),
            "endings": Program(ending_function(loss_function), (numbers, SUMMARY_SHAPE, ())),
            **{f"tile.{config.key}": _tile(TileConfig.for_export(config)) for config in configs},
        }
    )


def live_floor(scene: Scene, loss_function: LossFunction | None = None) -> Live:
    loss_function = loss_function or _own_loss(scene)
    return Live({"floor": Program(floor_function(loss_function), ((Setting.size(loss_function),),))})
