"""The page's translated programs, in the places where the server has compiled ones. Importing this puts them there."""

import json
from collections.abc import Callable, Collection
from contextlib import nullcontext
from contextvars import ContextVar
from importlib import import_module
from typing import Any

import numpy as np

from talweg.core.jax_settings import jax_defaults
from talweg.core.programs import program
from talweg.core.seam import replaces
from talweg.core.stream import Stream, ready
from talweg.problems.results import PathRows
from talweg.problems.surface import grid, minima, paths, quadratic, recorded
from talweg.scene import Run, Scene

# What `engine/site/host.ts` makes of the programs of the job that is running.
HOST: ContextVar[Any] = ContextVar("host")


def flat(array: Any) -> Any:
    return import_module("pyodide.ffi").to_js(np.ascontiguousarray(array, float).ravel())


def _call(name: str, *arrays: Any) -> list[np.ndarray]:
    return [np.asarray(result) for result in HOST.get().call(name, *map(flat, arrays)).to_py()]


replaces(jax_defaults)(nullcontext)
replaces(program)(lambda build, *key: ready(build(*key)))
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


@replaces(paths.path)
def _path(scene: Scene, run: Run, wanted: Collection[str] | None = None) -> Stream[PathRows]:
    for offset, series, ending in HOST.get().path(scene.changed(runs=[run]).model_dump_json()).to_py():
        rows = {name: np.asarray(values) for name, values in series.items()}
        yield PathRows(offset=offset, series=rows, ending=json.loads(ending))
