"""The user's checkpoints, in the forms that people have them, as flat weights that are read when they are needed."""

import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from talweg.core.errors import SceneError, quoted
from talweg.core.limits import MAX_CHECKPOINTS, MAX_LABEL_LENGTH, MAX_RUNS
from talweg.problems.recorded.model import Model, Weights, is_torch, named_leaves

# The weights that are in memory at once. A run that has more is read again for each use.
HELD_BYTES = 400 * 2**20
# Where a checkpoint holds the model twice, as with an average beside it, these names say which is meant.
_USUAL = {"model", "state_dict", "model_state_dict", "model_state", "net", "network", "params", "weights", "module"}
_COUNTERS = {"global_step": "step", "step": "step", "iteration": "step", "iter": "step", "epoch": "epoch"}
_SUFFIXES = (".pt", ".pth", ".ckpt", ".bin", ".tar", ".safetensors", ".npz")
# Weights this many times farther from the start than the start is long have blown up.
_BLOWN_UP = 1e6


class Source(NamedTuple):
    # A checkpoint or its file.
    given: Any
    # How an error names it.
    field: str


class Checkpoints(NamedTuple):
    """One run's, up to any that blew up."""

    label: str
    # Their places in the `Store`.
    places: list[int]
    steps: list[int]
    # What those count.
    unit: str
    has_diverged: bool


def _is_file(given: Any) -> bool:
    return isinstance(given, str | os.PathLike)


def _in_order(file: str | Path) -> list[Any]:
    """So that epoch_2 comes before epoch_10."""
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", str(file))]


def _is_by_step(given: Any, model: Model) -> bool:
    return isinstance(given, Mapping) and all(
        isinstance(step, int | np.integer) and (_is_file(one) or model.is_checkpoint(one))
        for step, one in islice(given.items(), 1)
    )


def _listed(given: Any, model: Model, field: str) -> tuple[list[Any], list[int] | None]:
    """A run's checkpoints, and their steps if it says."""
    steps = None
    if _is_file(given) and (folder := Path(given).expanduser()).is_dir():
        listed: list[Any] = sorted((file for file in folder.iterdir() if file.suffix in _SUFFIXES), key=_in_order)
    elif _is_file(given) or model.is_checkpoint(given):
        listed = [given]
    elif _is_by_step(given, model):
        listed = [given[step] for step in sorted(given)]
        steps = sorted(map(int, given))
    elif isinstance(given, Iterable) and not isinstance(given, Mapping):
        listed = list(islice(given, MAX_CHECKPOINTS + 1))
        names = [os.fspath(one) for one in listed if _is_file(one)]
        if names == sorted(names) != sorted(names, key=_in_order):
            warning = "%s are in alphabetical order, which puts 10 before 2. Sort them by number, or give their folder."
            logging.getLogger("talweg").warning(warning, field)
    else:
        raise SceneError(field, f"give a list of checkpoints or of their files, not {quoted(given)}.")
    if not listed:
        raise SceneError(field, "there are none. Give at least one checkpoint.")
    return listed, steps


def _prefix(keys: Iterable[str], names: set[str], field: str) -> str:
    """What comes before the model's own names, such as "state_dict.module."."""
    counts = Counter(
        key[:place]
        for key in keys
        for place in (0, *(dot.end() for dot in re.finditer(r"\.", key)))
        if key[place:] in names
    )
    best = [prefix for prefix, count in counts.items() if count == max(counts.values())]
    usual = [prefix for prefix in best if {*prefix.split(".")[:-1]} <= _USUAL]
    if len(best) > 1 and len(usual) != 1:
        raise SceneError(
            field, f"it holds the model's weights under each of {quoted(best)}. Give one, or a list for each."
        )
    return (usual or best or [""])[0]


def _plain(name: str) -> str:
    """As it is without `torch.compile`."""
    return name.replace("_orig_mod.", "")


class Store:
    """All runs' checkpoints."""

    def __init__(self, model: Model, given: Any) -> None:
        self._model = model
        self._arrays = [*model.parameters, *model.buffers]
        self._names = {_plain(name) for array in self._arrays for name in array.names}
        is_labelled = isinstance(given, Mapping) and not (_is_by_step(given, model) or model.is_checkpoint(given))
        runs = {str(label): run for label, run in given.items()} if is_labelled else {"": given}
        if len(runs) > MAX_RUNS:
            raise SceneError("checkpoints", f"give at most {MAX_RUNS} runs, not {len(runs)}.")
        self.sources: list[Source] = []
        self._runs: list[tuple[str, range, list[int] | None]] = []
        for label, run in runs.items():
            field = f"checkpoints[{quoted(label)}]" if is_labelled else "checkpoints"
            if len(label) > MAX_LABEL_LENGTH:
                raise SceneError(field, f"a label can have up to {MAX_LABEL_LENGTH} letters.")
            listed, steps = _listed(run, model, field)
            self._runs.append((label, range(len(self.sources), len(self.sources) + len(listed)), steps))
            self.sources += [
                Source(one, f"{field}[{key}]") for key, one in zip(steps or range(len(listed)), listed, strict=True)
            ]
        if len(self.sources) > MAX_CHECKPOINTS:
            raise SceneError(
                "checkpoints", f"give at most {MAX_CHECKPOINTS:,} in all. A talweg.Recorder thins them out."
            )
        # How many fit in memory at once.
        self.room = max(1, HELD_BYTES // (model.size * np.dtype(model.dtype).itemsize))
        self._held: dict[int, Weights] = {}

    def __getitem__(self, place: int) -> Weights:
        return self._held.get(place) or self._read(place)[0]

    def _leaves(self, source: Source) -> dict[str, Any]:
        given = source.given
        if _is_file(given):
            try:
                given = self._model.read(Path(given).expanduser())
            except (SceneError, FileNotFoundError):
                raise
            except Exception as error:
                raise SceneError(source.field, f"{given} cannot be read: {str(error) or 'it is cut short.'}") from error
        given = given.state_dict() if is_torch(given) else given
        return {_plain(name): leaf for name, leaf in named_leaves(given).items()}

    def _read(self, place: int) -> tuple[Weights, dict[str, Any]]:
        """With whatever else the checkpoint holds. An error names the key that does not fit."""
        model, source = self._model, self.sources[place]
        field = f"{source.field} ({source.given})" if _is_file(source.given) else source.field
        leaves = self._leaves(source)
        prefix = "" if self._names == leaves.keys() else _prefix(leaves, self._names, field)
        own = {key.removeprefix(prefix): leaf for key, leaf in leaves.items() if key.startswith(prefix)}
        found = []
        for array in self._arrays:
            name = next((name for name in map(_plain, array.names) if name in own), None)
            if name is None and array.is_trained:
                raise SceneError(field, f"it lacks the model's {array.names[0]!r}. It has {quoted(list(own))}.")
            found.append(value := model.as_numpy(model.frozen[array.names[0]] if name is None else own[name]))
            if value.shape != tuple(array.shape):
                raise SceneError(
                    field, f"{name!r} has shape {value.shape} here, and {tuple(array.shape)} in the model."
                )
        for name in (name for name in own if name not in self._names and model.is_foreign(name, own[name])):
            raise SceneError(field, f"it has {name!r}, which the model lacks. Is it another model's?")
        flat = np.concatenate(
            [value.ravel() for value in found[: len(model.parameters)]], dtype=model.dtype, casting="unsafe"
        )
        buffers = {
            array.names[0]: value.copy()
            for array, value in zip(model.buffers, found[len(model.parameters) :], strict=True)
        }
        return Weights(flat, buffers), {name: leaves[name] for name in _COUNTERS if name in leaves}

    def runs(self, advance: Callable[[], object]) -> Iterator[Checkpoints]:
        """Reads each checkpoint once, and calls `advance` after each."""
        for label, places, steps in self._runs:
            counters, start = list[dict[str, Any]](), np.zeros(0)
            for place in places:
                weights, counted = self._read(place)
                start = start if counters else weights.flat
                with np.errstate(all="ignore"):
                    if not np.linalg.norm(weights.flat - start) <= _BLOWN_UP * (1 + np.linalg.norm(start)):
                        break
                counters.append(counted)
                if len(self.sources) <= self.room:
                    self._held[place] = weights
                advance()
            if not counters:
                raise SceneError(self.sources[places[0]].field, "its weights are not all finite.")
            taken, unit = (steps, "step") if steps else _counted(counters)
            kept = len(counters)
            yield Checkpoints(label, [*places[:kept]], taken[:kept], unit, kept < len(places))


def _counted(counters: list[dict[str, Any]]) -> tuple[list[int], str]:
    """The steps that the checkpoints hold, if they all do and those rise."""
    for name, unit in _COUNTERS.items():
        values = [counted.get(name) for counted in counters]
        if all(isinstance(value, int) or (getattr(value, "shape", None) == ()) for value in values):
            steps = [int(value) for value in values]  # type: ignore[arg-type]
            if steps[0] >= 0 and all(before < after for before, after in pairwise(steps)):
                return steps, unit
    return list(range(len(counters))), "checkpoint"
