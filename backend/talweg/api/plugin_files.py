"""Runs the local user's plugin files, and runs them again when one is saved."""

import importlib
import runpy
import sys
from contextlib import suppress
from pathlib import Path

from talweg.core.errors import SceneError
from talweg.jobs.wire import Reloaded
from talweg.optimizers import OPTIMIZERS
from talweg.optimizers.in_python.faults import fault_of
from talweg.problems.function import catalogue as functions
from talweg.problems.surface import catalogue as surfaces

Stamp = tuple[int, int] | None

_plugins: list[Path] = []
# The modules beside them that they import, and the optimizers that they add.
_neighbours: set[str] = set()
_added: set[str] = set()
# Of each of those files: as it was last run, and as it was at the last look.
_loaded: dict[Path, Stamp] = {}
_seen: dict[Path, Stamp] = {}


def _stamp(file: Path) -> Stamp:
    with suppress(OSError):
        return (status := file.stat()).st_mtime_ns, status.st_size
    return None


def _run(path: Path) -> None:
    """As Python would a script, so that it can import its neighbours."""
    folder, modules, optimizers = path.parent, set(sys.modules), dict(OPTIMIZERS)
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    _loaded[path] = _stamp(path)
    try:
        runpy.run_path(str(path), run_name=path.stem)
    finally:
        for name in sys.modules.keys() - modules:
            top, file = name.partition(".")[0], Path(getattr(sys.modules.get(name), "__file__", None) or "")
            if top != "talweg" and (file == folder / f"{top}.py" or file.is_relative_to(folder / top)):
                _neighbours.add(name)
                _loaded[file] = _stamp(file)
    _added.update(name for name, optimizer in OPTIMIZERS.items() if optimizers.get(name) is not optimizer)


def run_plugin(path: Path) -> None:
    """Raises `SceneError`, which names the line at fault."""
    _plugins.append(path.resolve())
    try:
        _run(_plugins[-1])
    except Exception as error:
        raise SceneError("", _told(error)) from None


def _told(error: BaseException) -> str:
    return fault_of(error).text.replace("\nSceneError: ", "\n")


def _forget_neighbours() -> None:
    for module in filter(None, (sys.modules.pop(name, None) for name in _neighbours)):
        # Python would trust its bytecode for a file of the same size that was saved within the same second.
        with suppress(OSError):
            Path(getattr(module, "__cached__", None) or "").unlink()
    importlib.invalidate_caches()


def reload_saved() -> Reloaded | None:
    """Run all the plugins again, if a file has changed and stayed so since the last call. A fault changes nothing."""
    stamps = {file: _stamp(file) for file in _loaded}
    saved = [file.name for file, stamp in stamps.items() if stamp and stamp != _loaded[file]]
    # An editor may empty a file before it writes it.
    is_settled = stamps == _seen
    _seen.update(stamps)
    if not (saved and is_settled):
        return None
    _loaded.update(stamps)
    catalogues: list[dict] = [OPTIMIZERS, surfaces.ADDED, functions.ADDED]  # type: ignore[type-arg]
    before, earlier = list(map(dict, catalogues)), {name: OPTIMIZERS[name] for name in _added}
    message = Reloaded(type="reloaded", file=", ".join(saved), error="", removed=[], lost_options={})
    _added.clear()
    _forget_neighbours()
    try:
        for path in _plugins:
            _run(path)
    except (Exception, SystemExit) as error:
        for catalogue, entries in zip(catalogues, before, strict=True):
            catalogue.update(entries)
            for name in catalogue.keys() - entries.keys():
                del catalogue[name]
        _added.intersection_update(earlier)
        _added.update(earlier)
        return message | {"error": _told(error)}
    for name, old in earlier.items():
        if name in _added:
            kept = {option.name for option in OPTIMIZERS[name].options}
            message["lost_options"][name] = [option.name for option in old.options if option.name not in kept]
        else:
            message["removed"].append(OPTIMIZERS.pop(name).name)
    return message
