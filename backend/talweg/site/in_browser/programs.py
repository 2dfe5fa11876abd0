"""The page's translated programs, in the places where the server has compiled ones."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any

import numpy as np

from talweg.site.in_browser.absent import needs_server

# What `engine/site/host.ts` makes of the programs of the job that is running.
HOST: ContextVar[Any] = ContextVar("host")
# In plain steps: a whole map, its first pass, and a tile. A browser takes about two million a second.
_MAP_WORK, _FIRST_WORK, _TILE_WORK = 2**26, 2**20, 2**17


def _flat(array: Any) -> Any:
    return import_module("pyodide.ffi").to_js(np.ascontiguousarray(array, float).ravel())


def _call(name: str, *arrays: Any) -> list[np.ndarray]:
    return [np.asarray(result) for result in HOST.get().call(name, *map(_flat, arrays)).to_py()]


def _grid(_: Any, size: int) -> Callable[..., np.ndarray]:
    from talweg.problems.surface.grid import FINE_SIZE

    return lambda *given: _call("grid.fine" if size == FINE_SIZE else "grid.coarse", *given)[0].reshape(size, size)


# By the function that compiles each on the server. No job that runs here draws heights.
_PROGRAMS: dict[str, Callable[..., Callable[..., Any]]] = {
    "_loss_program": _grid,
    "_height_program": lambda _: np.zeros_like,
    "_floor_program": lambda _: lambda numbers: np.concatenate(_call("floor", numbers)),
    "_bottom_program": lambda _: lambda *given: _call("bottoms", *given)[0].reshape(-1, 4),
    "_measuring_program": lambda _: lambda *given: _call("path.recorded", *given),
    "_quadratic_program": lambda _: lambda *given: _call("quadratic", *given),
}


def _program(build: Callable[..., Any], *key: Any) -> Any:
    yield from ()
    if build.__name__ not in _PROGRAMS:
        raise needs_server()
    return _PROGRAMS[build.__name__](*key)


def _in_turn(work: Callable[[Any], Any], tiles: Iterable[Any]) -> Any:
    from talweg.core.stream import SLOW

    for tile in tiles:
        yield SLOW
        yield work(tile)


def _path(scene: Any, run: Any, wanted: Collection[str] | None = None) -> Any:
    for offset, series, ending in HOST.get().path(scene.changed(runs=[run]).model_dump_json()).to_py():
        rows = {name: np.asarray(values) for name, values in series.items()}
        yield {"offset": offset, "series": rows, "ending": json.loads(ending)}


def _tiler(scene: Any, run: Any, varied: tuple[str, ...]) -> Any:
    from talweg.problems.runs import as_run
    from talweg.problems.surface.inputs import run_cost
    from talweg.problems.surface.tiles import Tiler
    from talweg.problems.sweep import Ends

    alone = as_run(scene, run).changed(runs=[run.with_options(run.options | {"start": "scene"})]).model_dump_json()

    def compute(*values: np.ndarray) -> Ends:
        ends = HOST.get().ends(alone, json.dumps(varied), _flat(np.transpose(values))).to_py()
        status, steps, x, y, loss = np.asarray(ends).reshape(-1, 5).T
        return Ends(status.astype(np.uint8), steps.astype(np.int32), {"x": x, "y": y, "loss": loss})

    yield from ()
    return Tiler(compute, max(1, _TILE_WORK // run_cost(scene, run)))


@contextmanager
def _no_settings() -> Iterator[None]:
    yield


# By module, in an order in which each is changed before any other takes a name from it.
_REPLACED: dict[str, dict[str, Any]] = {
    "core.jax_settings": {"own_settings": _no_settings},
    "core.tracing": {"is_traced": lambda *_: False},
    "core.programs": {"program": _program},
    "core.parallel": {"in_parallel": _in_turn},
    "problems.surface.budget": {"MAX_MAP_WORK": _MAP_WORK, "_FIRST_WORK": _FIRST_WORK},
    "problems.surface.paths": {"path": _path},
    "problems.surface.tiles": {"tiler": _tiler},
}


def replace_programs() -> None:
    for module, names in _REPLACED.items():
        found = vars(import_module(f"talweg.{module}"))
        assert found.keys() >= names.keys(), f"{module} has changed"
        found.update(names)
