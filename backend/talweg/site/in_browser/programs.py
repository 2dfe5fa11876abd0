"""The page's translated programs, in the places where the server has compiled ones. Importing this puts them there."""

import json
from collections.abc import Callable, Collection, Iterable
from contextlib import nullcontext
from contextvars import ContextVar
from importlib import import_module
from typing import Any

import numpy as np

from talweg.core.jax_settings import jax_defaults
from talweg.core.parallel import in_parallel
from talweg.core.programs import program
from talweg.core.seam import replaces
from talweg.core.stream import SLOW, Stream, Work, ready
from talweg.problems.results import PathRows
from talweg.problems.runs import as_run
from talweg.problems.surface import budget, grid, minima, paths, quadratic, recorded, tiles
from talweg.problems.surface.inputs import run_cost
from talweg.problems.sweep import Ends
from talweg.scene import Run, Scene

# What `engine/site/host.ts` makes of the programs of the job that is running.
HOST: ContextVar[Any] = ContextVar("host")
# In plain steps: a whole map, its first pass, and a tile. A browser takes about two million a second.
_MAP_WORK, _FIRST_WORK, _TILE_WORK = 2**26, 2**20, 2**17


def _flat(array: Any) -> Any:
    return import_module("pyodide.ffi").to_js(np.ascontiguousarray(array, float).ravel())


def _call(name: str, *arrays: Any) -> list[np.ndarray]:
    return [np.asarray(result) for result in HOST.get().call(name, *map(_flat, arrays)).to_py()]


replaces(jax_defaults)(nullcontext)
replaces(program)(lambda build, *key: ready(build(*key)))
replaces(budget.work_limits)(lambda: (_MAP_WORK, _FIRST_WORK))
# No job that runs here draws a surface's heights.
replaces(grid.height_program)(lambda _: np.zeros_like)
replaces(grid.floor_program)(lambda _: lambda numbers: np.concatenate(_call("floor", numbers)))
replaces(minima.bottom_program)(lambda _: lambda *given: _call("bottoms", *given)[0].reshape(-1, 4))
replaces(recorded.compiled_measures)(lambda _: lambda *given: _call("path.recorded", *given))
replaces(quadratic.quadratic_program)(lambda _: lambda *given: _call("quadratic", *given))


@replaces(grid.loss_program)
def _grid(_: Any, size: int) -> Callable[..., np.ndarray]:
    name = "grid.fine" if size == grid.FINE_SIZE else "grid.coarse"
    return lambda *given: _call(name, *given)[0].reshape(size, size)


@replaces(in_parallel)
def _in_turn(work: Callable[[Any], Any], pieces: Iterable[Any]) -> Stream[Any]:
    for piece in pieces:
        yield SLOW
        yield work(piece)


@replaces(paths.path)
def _path(scene: Scene, run: Run, wanted: Collection[str] | None = None) -> Stream[PathRows]:
    for offset, series, ending in HOST.get().path(scene.changed(runs=[run]).model_dump_json()).to_py():
        rows = {name: np.asarray(values) for name, values in series.items()}
        yield PathRows(offset=offset, series=rows, ending=json.loads(ending))


@replaces(tiles.tiler)
def _tiler(scene: Scene, run: Run, varied: tuple[str, ...]) -> Work[tiles.Tiler]:
    alone = as_run(scene, run).changed(runs=[run.with_options(run.options | {"start": "scene"})]).model_dump_json()

    def compute(*values: np.ndarray) -> Ends:
        ends = HOST.get().ends(alone, json.dumps(varied), _flat(np.transpose(values))).to_py()
        status, steps, x, y, loss = np.asarray(ends).reshape(-1, 5).T
        return Ends(status.astype(np.uint8), steps.astype(np.int32), {"x": x, "y": y, "loss": loss})

    return ready(tiles.Tiler(compute, max(1, _TILE_WORK // run_cost(scene, run))))
