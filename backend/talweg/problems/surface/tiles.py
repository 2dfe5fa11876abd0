"""Takes a tile of runs to their ends in one call. They differ in their starts, or in some of their options."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import jax
import numpy as np

from talweg.core.limits import MAX_STEPS
from talweg.core.programs import compile_float64, on_device, program
from talweg.core.seam import replaceable
from talweg.core.stream import Work, items
from talweg.core.xla import WIDE, as_one_kernel
from talweg.problems.results import joined_series
from talweg.problems.runs import as_run, optimizer_of
from talweg.problems.surface import paths
from talweg.problems.surface.inputs import (
    CHUNK,
    PathConfig,
    Setting,
    draws,
    is_random,
    run_cost,
    scene_vector,
    surface_of,
)
from talweg.problems.surface.kernel import SUMMARY_SHAPE, TILE, TileConfig, ending_function, tile_function
from talweg.problems.surface.loss_function import LossFunction
from talweg.problems.sweep import Ends
from talweg.scene import Run, Scene

# A tile holds about this many steps, some tens of milliseconds' work.
_TILE_STEPS = 2**22


class Tiler(NamedTuple):
    # The values of each varied number, an entry for each run -> their ends.
    compute: Callable[..., Ends]
    # How many runs to give it at a time.
    size: int

    def tiles(self, count: int) -> Iterator[np.ndarray]:
        """The indices below `count`, in tiles."""
        return (np.arange(first, min(first + self.size, count)) for first in range(0, count, self.size))


def _draws_shape(rows: int) -> tuple[int, int]:
    """Room for the longest run, so that the step count is not compiled in."""
    return (MAX_STEPS // CHUNK + 1) * CHUNK, 4 + rows


@lru_cache(maxsize=3)
def _all_draws(seed: int, chunks: int, rows: int) -> jax.Array:
    table = np.zeros(_draws_shape(rows))
    for chunk in range(chunks):
        table[chunk * CHUNK : (chunk + 1) * CHUNK] = draws(seed, chunk, rows)
    return on_device(table)


def inputs(scene: Scene, run: Run, tiling: TileConfig) -> tuple[np.ndarray, jax.Array | None]:
    """The numbers and the draws that all of a tile's runs share."""
    scene = as_run(scene, run)
    table = (
        _all_draws(scene.seed, scene.steps // CHUNK + 1, tiling.config.loss_function.rows) if tiling.random else None
    )
    return scene_vector(scene, tiling.config.loss_function, *tiling.config.numbers(run)), table


def example_inputs(tiling: TileConfig) -> tuple[np.ndarray, np.ndarray | None]:
    loss_function = tiling.config.loss_function
    table = np.zeros(_draws_shape(loss_function.rows)) if tiling.random else None
    return np.zeros(Setting.size(loss_function) + len(tiling.config.free)), table


def _tile_program(tiling: TileConfig) -> Callable[..., Any]:
    (numbers, table), varied = example_inputs(tiling), np.zeros((len(tiling.varied), TILE))
    return compile_float64(
        as_one_kernel(tile_function(tiling)),
        numbers,
        varied,
        np.int32(0),
        table,
        options=WIDE if tiling.lanes > 1 else {},
    )


def _ending_program(loss_function: LossFunction) -> Callable[..., Any]:
    examples = (np.zeros(Setting.size(loss_function)), np.zeros(SUMMARY_SHAPE), np.int32(0))
    return compile_float64(as_one_kernel(ending_function(loss_function)), *examples)


def tile_config(scene: Scene, run: Run, varied: tuple[str, ...]) -> TileConfig:
    config = PathConfig.of(surface_of(scene).loss_function, run)
    # The average never moves the path, and the others cost nothing while they are off.
    off = {"average": 0} | {name: 0 for name in ("clip", "weight_decay") if not run.options[name]}
    fixed = tuple((name, value) for name, value in (dict(config.fixed) | off).items() if name not in varied)
    return TileConfig(config._replace(fixed=fixed), varied, bool(as_run(scene, run).noise), is_random(scene, run))


def _in_python(scene: Scene, run: Run) -> Tiler:
    """Takes its starts one by one."""

    def end(x: float, y: float) -> Ends:
        parts = list(items(paths.path(scene.changed(start=(x, y)), run)))
        series, ending = joined_series(parts), parts[-1]["ending"]
        assert ending is not None
        steps = ending["steps"] if ending["settled"] is None else ending["settled"]
        return Ends.of_one(ending["status"], steps, {name: series[name][-1] for name in ("x", "y", "loss")})

    return Tiler(lambda x, y: Ends.joined(map(end, x, y)), max(1, _TILE_STEPS // 8 // run_cost(scene, run)))


@replaceable
def tiler(scene: Scene, run: Run, varied: tuple[str, ...]) -> Work[Tiler]:
    """Prepare to repeat a run with other values of some options, or of the `START`."""
    if optimizer_of(run).runs_in_python:
        return _in_python(as_run(scene, run), run)
    tiling = tile_config(scene, run, varied)
    loss_function = tiling.config.loss_function
    setting = scene_vector(as_run(scene, run), loss_function)
    take_tile = yield from program(_tile_program, tiling)
    judge = yield from program(_ending_program, loss_function)
    numbers, table = inputs(scene, run, tiling)

    def compute(*values: np.ndarray) -> Ends:
        count = np.int32(len(values[0]))
        # Spare lanes repeat the last run, so they hold no batch back.
        padded = np.empty((len(values), TILE))
        padded[:, :count] = values
        padded[:, count:] = padded[:, count - 1 : count]
        summaries = take_tile(numbers, padded, count, table).block_until_ready()
        x, y, loss, steps, status = (np.asarray(column)[:count] for column in judge(setting, summaries, count))
        return Ends(status, steps, {"x": x, "y": y, "loss": loss})

    batches = _TILE_STEPS // run_cost(scene, run) // tiling.lanes
    return Tiler(compute, min(max(batches, 1) * tiling.lanes, TILE))
