"""What a landscape needs of the user's model, whichever library it is written in."""

import inspect
import math
import random
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import jax
import numpy as np

from talweg.core.errors import SceneError, quoted
from talweg.problems.lanczos import Product

# Is given [point, axis], and hands over their losses one by one, so that an interruption loses none.
Losses = Callable[[np.ndarray, Callable[[float], object]], None]


class Array(NamedTuple):
    """One of a model's parameters or buffers."""

    # Tied weights have several.
    names: tuple[str, ...]
    shape: tuple[int, ...]
    # The axis that counts its filters. A bias or a normalisation's gain has none.
    filter_axis: int | None = None
    # A checkpoint may leave out one that is not.
    is_trained: bool = True


class Weights(NamedTuple):
    # The parameters, one after the other.
    flat: np.ndarray
    # By first name. They are no directions.
    buffers: Mapping[str, Any]


class Model(ABC):
    """It works on a copy, so the user's own is never changed."""

    title: str
    parameters: list[Array]
    buffers: list[Array]
    # Of `Weights.flat`.
    dtype: type[np.floating]
    has_batch_norm = False
    # Whether it can make batch normalisation take its statistics from the batch.
    can_remeasure = False
    # By first name, the model's own value of each array that is not trained.
    frozen: Mapping[str, Any] = MappingProxyType({})

    @cached_property
    def size(self) -> int:
        return sum(math.prod(array.shape) for array in self.parameters)

    @cached_property
    def _ends(self) -> list[int]:
        return np.cumsum([0, *(math.prod(array.shape) for array in self.parameters)]).tolist()

    def split(self, flat: Any) -> list[Any]:
        """A view of each parameter, along the last axis of an array or a tensor."""
        spans = zip(self.parameters, self._ends, self._ends[1:], strict=False)
        return [flat[..., begin:end].reshape((*flat.shape[:-1], *array.shape)) for array, begin, end in spans]

    @abstractmethod
    def is_checkpoint(self, given: Any) -> bool:
        """Whether it is one checkpoint in memory, and not a run of them."""

    @abstractmethod
    def read(self, file: Path) -> Any:
        """A checkpoint, without running any code that the file holds."""

    @abstractmethod
    def is_foreign(self, name: str, value: Any) -> bool:
        """Of what a checkpoint holds besides the parameters and buffers: whether it is another model's."""

    @abstractmethod
    def as_numpy(self, array: Any) -> np.ndarray: ...

    @abstractmethod
    def losses(self, origin: Weights, axes: np.ndarray, remeasures: bool = False) -> Losses:
        """At `origin + point @ axes`. If it `remeasures`, batch normalisation takes its statistics from the batch."""

    @abstractmethod
    def hessian(self, weights: Weights) -> Product:
        """With respect to the parameters that are trained."""

    @abstractmethod
    def as_given(self, weights: Weights, remeasures: bool = False) -> Any:
        """As a state_dict or a pytree, at which the loss is what `losses` gives."""

    @abstractmethod
    def loss_at(self, weights: Weights) -> float: ...

    @contextmanager
    def leaving_no_trace(self) -> Iterator[None]:
        """For as long as the user's loss is being called: whatever it draws from, the generators end as they began."""
        python, numpy = random.getstate(), np.random.get_state(legacy=False)
        try:
            yield
        finally:
            random.setstate(python)
            np.random.set_state(numpy)


def is_torch(model: Any) -> bool:
    """Without importing PyTorch: whoever has a module has done that."""
    return "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module)


def _takes_one(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function.forward if is_torch(function) else function).bind(None)  # type: ignore[attr-defined]
    except TypeError:
        return False
    except ValueError:
        # It has no signature to read.
        pass
    return True


def model_of(model: Any, loss: Callable[[Any], Any]) -> Model:
    if not _takes_one(loss):
        raise SceneError("loss", "give a function of the model alone, such as lambda model: criterion(model(x), y).")
    if is_torch(model):
        from talweg.problems.recorded.torch_model import TorchModel

        return TorchModel(model, loss)
    from talweg.problems.recorded.jax_model import JaxModel

    return JaxModel(model, loss)


def one_number(value: Any) -> Any:
    """What the user's loss gave, if that will do."""
    if isinstance(value, int | float):
        return value
    if not hasattr(value, "shape"):
        raise SceneError("loss", f"it must return one number, and returned {quoted(value)}.")
    if value.shape == ():
        return value
    if math.prod(value.shape) != 1:
        raise SceneError("loss", f"it must return one number, and returned shape {tuple(value.shape)}. Take the mean.")
    return value.reshape(())


def read_safetensors(file: Path, library: str) -> dict[str, Any]:
    try:
        from safetensors import safe_open
    except ImportError:
        raise SceneError("checkpoints", f"to read {file.name}, run: pip install safetensors") from None
    with safe_open(file, library) as opened:
        return {name: opened.get_tensor(name) for name in opened.keys()}  # noqa: SIM118


def named_leaves(tree: Any) -> dict[str, Any]:
    """By paths such as "layers.0.weight", as a state_dict has them."""
    leaves = jax.tree.leaves_with_path(tree)
    return {jax.tree_util.keystr(path, simple=True, separator=".") or "params": leaf for path, leaf in leaves}
