"""Compiled programs, kept in memory and on disk."""

import threading
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, TypeVar

import jax
import numpy as np
from cachetools import LRUCache

from talweg.core.compilers import Compilers
from talweg.core.program_files import stored
from talweg.core.seam import replaceable
from talweg.core.stream import SLOW, Work
from talweg.core.xla import CompilerOptions, compiled

Built = TypeVar("Built")

# A program holds about 1 MB.
_programs: LRUCache[Hashable, Any] = LRUCache(maxsize=160)
_building: dict[Hashable, threading.Lock] = {}
_lock = threading.Lock()
_compilers: Compilers | None = None


def compile_in_other_processes() -> None:
    """From now on. Only for a process that is Talweg's own, since each of them imports its main module."""
    global _compilers
    _compilers = _compilers or Compilers()


@replaceable
def program(build: Callable[..., Built], *key: Hashable) -> Work[Built]:
    """Use as `yield from program(build, *key)`: gives `build(*key)`, announcing a load or a compile first."""
    entry = (build, *key)
    with _lock:
        built = _programs.get(entry)
    if built is not None:
        return built
    yield SLOW
    if _compilers:
        yield from _compilers.prepare(build, *key)
    with _lock:
        turn = _building.setdefault(entry, threading.Lock())
    # Whoever asks for the same program meanwhile waits here instead of compiling it too.
    with turn:
        try:
            with _lock:
                built = _programs.get(entry)
            if built is None:
                built = stored(build, *key)
                with _lock:
                    _programs[entry] = built
            return built
        finally:
            with _lock:
                _building.pop(entry, None)


def on_device(array: np.ndarray) -> jax.Array:
    """An argument that many calls share, in double precision."""
    with jax.enable_x64(True):
        return jax.device_put(array)


def compile_float64(
    function: Callable[..., Any], *examples: Any, options: CompilerOptions | None = None
) -> Callable[..., Any]:
    """Compile for double precision, leaving JAX's global precision setting as the user has it."""
    with jax.enable_x64(True):
        return partial(_in_float64, compiled(function, *examples, options=options))


def _in_float64(executable: Callable[..., Any], *args: Any) -> Any:
    with jax.enable_x64(True):
        return executable(*args)
