"""The programs that keep a surface scene live with no server, and all that an engine needs to call them.

Each program is a JavaScript expression for a function from Float64Arrays to a list of them:

    path.NAME   (numbers + options, carry, a chunk's draws) -> [rows, carry, summary]
    judge       (summary) -> [verdict]
    grid.coarse, grid.fine   (numbers, [x0, x1, y0, y1]) -> [loss, height]
    floor       (numbers) -> [lowest loss]

A run begins with a carry of zeros and takes chunks until its verdict is `finished`. `rows` has
`chunk` numbers for each series in turn. To add a program, list it in `_surface_programs`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import numpy as np

from talweg.export.javascript import translate
from talweg.messages.export import OptionInput, PathLayout, SurfaceLayout
from talweg.scene import Scene
from talweg.core.status import STATUSES
from talweg.problems.surface.grid import COARSE_SIZE, FINE_SIZE, floor_function, grid_function
from talweg.problems.surface.inputs import CHUNK, PathConfig, Setting, scene_numbers, surface_of
from talweg.problems.surface.loss_function import LossFunction
from talweg.problems.surface.verdict import VERDICT, judge_function, summary_size
from talweg.problems.surface.runner import AVERAGE_SERIES, carry_size, chunk_function, series_names

_GRID_SIZES = {"coarse": COARSE_SIZE, "fine": FINE_SIZE}
# In a row of draws, before the table's ranks.
_NORMAL_COLUMNS = 4


class Program(NamedTuple):
    function: Callable[..., Any]
    shapes: tuple[tuple[int, ...], ...]

    def code(self) -> str:
        return translate(self.function, *(jax.ShapeDtypeStruct(shape, np.float64) for shape in self.shapes))


class OfflinePrograms(NamedTuple):
    code: dict[str, str]
    layout: SurfaceLayout


def _surface_programs(loss_function: LossFunction) -> dict[str, Program]:
    numbers = (Setting.size(loss_function),)
    return {
        "judge": Program(judge_function(loss_function), ((summary_size(loss_function),),)),
        "floor": Program(floor_function(loss_function), (numbers,)),
        **{f"grid.{name}": Program(grid_function(loss_function, n), (numbers, (4,))) for name, n in _GRID_SIZES.items()},
    }


def _path(config: PathConfig) -> tuple[PathLayout, Program]:
    with jax.enable_x64(True):
        carry = carry_size(config)
    layout = PathLayout(
        program=f"path.{recipe.optimizer.name}",
        options=[OptionInput(name=option.name, choices=list(option.choices)) for option in config.free],
        series=list(series_names(config)),
        carry_size=carry,
    )
    numbers = Setting.size(config.loss_function) + len(config.free)
    shapes = (numbers,), (carry,), (CHUNK, _NORMAL_COLUMNS + config.loss_function.rows)
    return layout, Program(chunk_function(config), shapes)


def offline_programs(scene: Scene) -> OfflinePrograms:
    """No option is compiled in, so every one of them stays live."""
    loss_function = surface_of(scene).loss_function
    programs, paths = _surface_programs(loss_function), {}
    for optimizer in dict.fromkeys(optimizer_of(run) for run in scene.runs):
        layout, program = _path(PathConfig(loss_function, optimizer))
        paths[optimizer.name], programs[layout["program"]] = layout, program
    whole = SurfaceLayout(
        numbers=list(scene_numbers(scene)),
        paths=paths,
        optional_series={"average": list(AVERAGE_SERIES)},
        chunk=CHUNK,
        verdict=list(VERDICT),
        statuses=list(STATUSES),
        grid_sizes=dict(_GRID_SIZES),
        table_rows=loss_function.rows,
    )
    return OfflinePrograms({name: program.code() for name, program in programs.items()}, whole)
