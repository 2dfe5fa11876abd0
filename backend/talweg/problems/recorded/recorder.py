"""Keeps a bounded number of a training run's checkpoints."""

import io
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import jax
import numpy as np

from talweg.core.errors import SceneError, quoted
from talweg.core.files import replace_files
from talweg.problems.recorded.jax_model import is_parameter
from talweg.problems.recorded.model import is_torch, named_leaves


class Recorder(Mapping[int, Any]):
    """A run's checkpoints by step, for `talweg.landscape`. Make it before training, and call `record` after each step.

    It keeps at most `most`: the first, the last, and others between that lie closer early on, where a run moves most.
    With a `folder`, all but the last are files there, and take no memory.
    """

    def __init__(self, model: Any, most: int = 50, folder: str | os.PathLike[str] | None = None) -> None:
        if not isinstance(most, int) or most < 2:
            raise SceneError("most", f"use a whole number from 2, for the first and the last, not {quoted(most)}.")
        self._module, self._most = model if is_torch(model) else None, most
        self._folder = None if folder is None else Path(folder).expanduser().absolute()
        if self._folder:
            self._folder.mkdir(parents=True, exist_ok=True)
            if any(self._folder.glob("step-*")):
                raise SceneError("folder", f"{self._folder} holds another run's checkpoints. Give each run its own.")
        self._kept: dict[int, Any] = {}
        self._last_step, self._last = 0, self._copy(model)

    def record(self, model: Any = None, step: int | None = None) -> None:
        """A pytree must be given each time. `step` is by default one more than the last."""
        if model is None and self._module is None:
            raise SceneError("model", "a pytree does not change in place. Give the new one: recorder.record(params).")
        step = self._last_step + 1 if step is None else int(step)
        if step <= self._last_step:
            raise SceneError("step", f"give the steps taken so far, which must be more than {self._last_step}.")
        newest, steps, dropped = self._copy(self._module if model is None else model), [*self, step], None
        if len(steps) > self._most:
            roots = np.sqrt(steps)
            dropped = steps[1 + int(np.argmin(roots[2:] - roots[:-2]))]
        if dropped != self._last_step:
            self._kept[self._last_step] = self._stored(self._last_step, self._last)
        self._last_step, self._last = step, newest
        if dropped in self._kept and isinstance(gone := self._kept.pop(dropped), Path):
            gone.unlink(missing_ok=True)

    def _copy(self, model: Any) -> Any:
        """On its own device, where that is quick: most are dropped at the next step."""
        if not is_torch(model):
            # A training step may donate its arguments.
            return jax.tree.map(lambda leaf: leaf.copy() if hasattr(leaf, "shape") else leaf, model)
        return _each_once(model.state_dict(keep_vars=True), lambda tensor: tensor.detach().clone())

    def _stored(self, step: int, checkpoint: Any) -> Any:
        if self._module is None:
            checkpoint = jax.tree.map(lambda leaf: np.asarray(leaf) if is_parameter(leaf) else leaf, checkpoint)
        else:
            checkpoint = _each_once(checkpoint, lambda tensor: tensor.cpu())
        if not self._folder:
            return checkpoint
        file, contents = self._folder / f"step-{step}.{'npz' if self._module is None else 'pt'}", io.BytesIO()
        if self._module is None:
            found = {name: np.asarray(leaf) for name, leaf in named_leaves(checkpoint).items() if is_parameter(leaf)}
            # NumPy's files have no bfloat16.
            arrays: Any = {name: one if one.itemsize > 2 else one.astype(np.float32) for name, one in found.items()}
            np.savez(contents, **{f"params.{name}": one for name, one in arrays.items()}, step=step)
        else:
            import torch

            torch.save({"model": checkpoint, "step": step}, contents)
        replace_files({file: contents.getvalue()})
        return file

    def save(self) -> None:
        """Write the last checkpoint too, so that `talweg.landscape` can later be given the folder."""
        if not self._folder:
            raise SceneError("folder", "this recorder has none. Make it with Recorder(model, folder=...).")
        self._kept[self._last_step] = self._stored(self._last_step, self._last)

    def __getitem__(self, step: int) -> Any:
        return self._last if step == self._last_step else self._kept[step]

    def __iter__(self) -> Iterator[int]:
        return iter(self._kept | {self._last_step: None})

    def __len__(self) -> int:
        return len(self._kept) + (self._last_step not in self._kept)

    def __repr__(self) -> str:
        return f"Recorder({len(self)} checkpoints of {self._last_step:,} steps)"


def _each_once(state: Mapping[str, Any], convert: Any) -> dict[str, Any]:
    """So that tied weights stay tied, and are kept once."""
    tensors = {id(value): value for value in state.values() if hasattr(value, "detach")}
    converted = {key: convert(tensor) for key, tensor in tensors.items()}
    return {name: converted.get(id(value), value) for name, value in state.items()}
