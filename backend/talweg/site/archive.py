"""The Python that a site runs in Pyodide, as one zip file: Talweg itself, and its libraries but for JAX."""

import dataclasses
import io
import pickle
import re
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from importlib.metadata import files
from pathlib import Path
from typing import Any

from talweg.core.bundle import STATIC
from talweg.core.errors import SceneError
from talweg.core.program_files import stored
from talweg.core.stream import finish
from talweg.formula import Formula
from talweg.optimizers import OPTIMIZERS
from talweg.problems.surface.catalogue import ADDED, Surface, surface_files
from talweg.problems.surface.inputs import domain_of
from talweg.problems.surface.problem import SurfaceProblem
from talweg.scene import Scene, validated
from talweg.site.bytecode import bytecode

# These follow the release of Pyodide in frontend/deno.json.
_PLATFORM = ("--python-version", "3.14", "--python-platform", "wasm32-pyemscripten_2026_0")
_COMPILED = ("numpy==2.6.0", "pydantic==2.14.4")
# Taken as they are installed here.
_PURE = ("cachetools", "lark", "lazy-loader", "msgpack", "pydantic-extra-types")
_STANDARD = "python_stdlib.zip"
_UNUSED = re.compile(r"(^|/)(bin|tests|f2py|include|v1|__pycache__)/|\.(pyi|pxd|a|pyc)$|_(tests|simd)\.cpython")


def _downloaded(*arguments: str) -> dict[str, bytes]:
    try:
        from uv import find_uv_bin
    except ImportError:
        raise SceneError("", 'A site needs uv to fetch NumPy for the browser: pip install "talweg[site]".') from None
    with tempfile.TemporaryDirectory() as folder:
        command = [find_uv_bin(), "pip", "install", "--quiet", "--only-binary", ":all:", "--target", folder]
        if (ended := subprocess.run([*command, *arguments], capture_output=True, text=True)).returncode:
            raise SceneError("", f"The first export needs a network, to fetch NumPy for the browser.\n{ended.stderr}")
        found = {path.relative_to(folder).as_posix(): path for path in Path(folder).rglob("*") if path.is_file()}
        return {name: path.read_bytes() for name, path in found.items() if not _UNUSED.search(name)}


def libraries() -> dict[str, bytes]:
    pure = (path for name in _PURE for path in files(name) or ())
    wanted = (path for path in pure if path.suffix in (".py", ".lark") or "licen" in str(path).lower())
    return stored(_downloaded, *_PLATFORM, *_COMPILED) | {path.as_posix(): path.read_binary() for path in wanted}


def _without_code(name: str) -> Surface:
    """A browser cannot sample a Python function, so its domain, start and rates are chosen here."""
    loss: Any = ADDED[name].loss_function
    if isinstance(loss.function, Formula):
        return dataclasses.replace(ADDED[name])
    usual = finish(SurfaceProblem.resolve(validated(Scene, {"surface": name})))
    chosen: Any = {"domain": domain_of(usual.scene), "start": usual.scene.start}
    return dataclasses.replace(usual.tuned, loss_function=dataclasses.replace(loss, function=None), **chosen)


def _catalogues(optimizers: Sequence[str]) -> bytes:
    """The user's own surfaces, and the optimizers on offer. The page has their code, translated."""
    declared = {
        name: {key: None if callable(value) else value for key, value in vars(OPTIMIZERS[name]).items()} | {"parts": ()}
        for name in optimizers
    }
    return pickle.dumps(({name: _without_code(name) for name in ADDED}, declared))


def _own_files() -> Iterator[tuple[str, Path]]:
    package = STATIC.parent
    sources = (path for pattern in ("*.py", "*.pyi", "*.npz") for path in package.rglob(pattern))
    # With the front end of a single file, so that Share can make one.
    for path in (*sources, *(STATIC / "offline").iterdir(), STATIC / "unpack.js"):
        yield path.relative_to(package.parent).as_posix(), path
    yield from ((f"talweg/surfaces/{path.name}", path) for path in surface_files().values())


def _zipped(contents: dict[str, bytes], compiled: dict[str, bytes]) -> bytes:
    """Each compiled module takes the place of its source."""
    contents = {name: data for name, data in contents.items() if f"{name}c" not in compiled} | compiled
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in sorted(contents):
            # With no date, so that the same files give the same archive.
            archive.writestr(zipfile.ZipInfo(name), contents[name], zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def python_files(optimizers: Sequence[str], pyodide: dict[str, bytes]) -> tuple[bytes, dict[str, bytes]]:
    """The archive, and Pyodide's files to go with it."""
    contents = libraries() | {name: path.read_bytes() for name, path in _own_files()}
    contents["talweg/site/in_browser/catalogues.pickle"] = _catalogues(optimizers)
    standard, own = bytecode(pyodide, _zipped(contents, {}))
    with zipfile.ZipFile(io.BytesIO(pyodide[_STANDARD])) as library:
        sources = {name: library.read(name) for name in library.namelist()}
    return _zipped(contents, own), pyodide | {_STANDARD: _zipped(sources, standard)}
