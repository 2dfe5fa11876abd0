"""Compiled programs on disk, so that each is compiled once on a machine.

A file is a pickle of machine code, so only a folder that nobody else can write to is used. A file that is damaged,
or cannot be read or written, costs only the time of a compile.
"""

import copyreg
import dataclasses
import hashlib
import io
import os
import pickle
import platform
import sys
import threading
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

import jax
import numpy as np
import platformdirs
from jax.experimental.serialize_executable import deserialize_and_load, serialize
from jax.export import is_symbolic_dim

from talweg.core.files import replace_files
from talweg.core.xla import is_plain

Built = TypeVar("Built")

MAX_BYTES = 512 * 2**20
_LIBRARIES = ("jax", "jaxlib", "numpy", "optax")
_DIGEST_SIZE = hashlib.sha256().digest_size
_thread = threading.local()


class UsersCodeError(Exception):
    """Nothing tells whether the user's own code has changed, so programs that hold any are not kept."""


def _named(code: type | FunctionType) -> str:
    module = code.__globals__.get("__name__", "") if isinstance(code, FunctionType) else code.__module__
    if module.partition(".")[0] not in ("talweg", *_LIBRARIES) and code not in (tuple, list, dict, type(None)):
        raise UsersCodeError
    return f"{module}.{code.__qualname__}"


def _described(value: Any) -> Any:
    """All that a value holds, as nested lists of text that are the same in every process."""
    match value:
        case None | str() | int() | float() | np.dtype():
            return repr(value)
        case np.ndarray():
            return [repr(value.dtype), value.shape, value.tobytes()]
        case jax.ShapeDtypeStruct():
            return repr(value)
        case _ if is_symbolic_dim(value):
            return f"size {value}"
        case type():
            return _named(value)
        case FunctionType():
            held = [cell.cell_contents for cell in value.__closure__ or ()], value.__defaults__, value.__kwdefaults__
            return [_named(value), list(value.__code__.co_positions()), _described(held)]
        case partial():
            return _described((value.func, value.args, value.keywords))
        case Mapping():
            return _described(list(value.items()))
        case frozenset():
            return sorted(repr(_described(item)) for item in value)
        case tuple() | list():
            return [_named(type(value)), *map(_described, value)]
        case jax.tree_util.PyTreeDef():
            return _described((value.node_data(), value.children()))
    if not dataclasses.is_dataclass(value):
        raise UsersCodeError
    fields = [getattr(value, field.name) for field in dataclasses.fields(value) if field.compare]
    return [_named(type(value)), *map(_described, fields)]


@cache
def _installation() -> bytes:
    """Talweg's source, the libraries, and the processor with its instructions."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    processor = [platform.machine(), np.show_config("dicts").get("SIMD Extensions")]
    with suppress(OSError), open("/proc/cpuinfo") as lines:
        processor.append(next((line for line in lines if line.startswith(("flags", "Features"))), ""))
    digest.update(repr([sys.version, sys.platform, *map(version, _LIBRARIES), processor]).encode())
    return digest.digest()


def _check_private(status: os.stat_result) -> None:
    # Windows has no modes, and keeps a user's folders private by itself.
    if hasattr(os, "getuid") and (status.st_uid != os.getuid() or status.st_mode & 0o022):
        raise PermissionError


def program_path(build: Callable[..., Any], *key: Any) -> Path | None:
    """Where `build(*key)` is kept, if it can be."""
    folder = Path(os.environ.get("TALWEG_CACHE_DIR") or platformdirs.user_cache_path("talweg", False)) / "programs"
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        _check_private(folder.stat())
        name = repr([_installation(), is_plain(), os.environ.get("XLA_FLAGS"), _described((build, *key))])
    except (OSError, UsersCodeError):
        return None
    return folder / f"{hashlib.sha256(name.encode()).hexdigest()}.program"


def _checksum(path: Path, contents: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + contents).digest()


@cache
def _link_lapack() -> None:
    """JAX finds LAPACK's routines when it first lowers a call to one. Until then, a program that calls one crashes."""
    jax.jit(jax.lax.linalg.cholesky).lower(np.eye(2, dtype=np.float32))


def _loaded(code: bytes, inputs: Any, outputs: Any) -> jax.stages.Compiled:
    if b"lapack_" in code:
        _link_lapack()
    return deserialize_and_load(code, inputs, outputs, "cpu", jax.devices("cpu")[:1])


def _read(path: Path) -> Any:
    with path.open("rb") as file:
        _check_private(os.fstat(file.fileno()))
        checksum, contents = file.read(_DIGEST_SIZE), file.read()
    if checksum != _checksum(path, contents):
        raise pickle.UnpicklingError
    with suppress(OSError):
        path.touch()
    # Arrays keep the precision that they were saved in.
    with jax.enable_x64(True):
        return pickle.loads(zlib.decompress(contents))


def _write(path: Path, built: object) -> None:
    pickler = pickle.Pickler(pickled := io.BytesIO())
    pickler.dispatch_table = {**copyreg.dispatch_table, jax.stages.Compiled: lambda code: (_loaded, serialize(code))}
    pickler.dump(built)
    contents = zlib.compress(pickled.getvalue(), 1)
    replace_files({path: _checksum(path, contents) + contents}, new_mode=0o600)
    total = 0
    files = [(file.stat(), file) for file in path.parent.glob("*.program")]
    for status, file in sorted(files, key=lambda found: -found[0].st_mtime):
        total += status.st_size
        if total > MAX_BYTES:
            file.unlink(missing_ok=True)


def _notice(event: str, **_: Any) -> None:
    """A program that came from JAX's own cache, if the user has one, would be saved without its machine code."""
    if event == "/jax/compilation_cache/cache_hits":
        _thread.used_jax_cache = True


jax.monitoring.register_event_listener(_notice)


def stored(build: Callable[..., Built], *key: Any) -> Built:
    """`build(*key)`, from its file if there is one."""
    if (path := program_path(build, *key)) is None:
        return build(*key)
    with suppress(Exception):
        return _read(path)
    _thread.used_jax_cache = False
    built = build(*key)
    if not _thread.used_jax_cache:
        with suppress(Exception):
            _write(path, built)
    return built
