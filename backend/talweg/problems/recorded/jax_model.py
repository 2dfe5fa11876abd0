"""A JAX pytree and its loss. Its floating-point arrays are the parameters, but for Flax's `batch_stats`."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from talweg.core.errors import SceneError, quoted
from talweg.problems.lanczos import Product
from talweg.problems.recorded.model import Array, Losses, Model, Weights, named_leaves, one_number, read_safetensors


def is_parameter(leaf: Any) -> bool:
    return isinstance(leaf, float) or (
        isinstance(leaf, jax.Array | np.ndarray) and jnp.issubdtype(leaf.dtype, jnp.floating)
    )


class JaxModel(Model):
    title = "Your model"

    def __init__(self, tree: Any, loss: Callable[[Any], Any]) -> None:
        self._loss = loss
        self._structure: Any = jax.tree.structure(tree)
        named = named_leaves(tree)
        found = {name: leaf for name, leaf in named.items() if is_parameter(leaf)}
        self.buffers = [Array((name,), np.shape(found.pop(name))) for name in list(found) if "batch_stats." in name]
        self.has_batch_norm = bool(self.buffers)
        if not found:
            raise SceneError(
                "model", f"give a torch.nn.Module or a pytree of floating-point arrays, not {quoted(tree)}."
            )
        # As in Flax and Haiku, the last axis of a kernel counts its outputs.
        self.parameters = [
            Array((name,), np.shape(one), -1 if np.ndim(one) > 1 else None) for name, one in found.items()
        ]
        self._dtypes = {name: jnp.result_type(leaf) for name, leaf in found.items()}
        self._others = {name: None if name in found else leaf for name, leaf in named.items()}
        self.dtype = np.float64 if np.float64 in self._dtypes.values() else np.float32
        devices = (device for leaf in found.values() if isinstance(leaf, jax.Array) for device in leaf.devices())
        self._device = next(devices, None)
        self._compiled: Callable[[Weights], jax.Array] = jax.jit(self._value)

    def is_checkpoint(self, given: Any) -> bool:
        def is_alike(tree: Any) -> bool:
            if self._structure != jax.tree.structure(tree):
                return False
            leaves = named_leaves(tree)
            pairs = ((leaves[array.names[0]], array.shape) for array in self.parameters)
            return all(is_parameter(leaf) and np.ndim(leaf) == len(shape) for leaf, shape in pairs)

        is_wrapper = isinstance(given, Mapping) and any(isinstance(key, str) and is_alike(given[key]) for key in given)
        return is_wrapper or is_alike(given)

    def read(self, file: Path) -> Any:
        if file.suffix == ".safetensors":
            return read_safetensors(file, "np")
        if file.suffix != ".npz":
            raise SceneError("checkpoints", f"{file} is refused: a pytree is read from .npz or .safetensors.")
        with np.load(file, allow_pickle=False) as arrays:
            return dict(arrays)

    def is_foreign(self, name: str, value: Any) -> bool:
        return is_parameter(value) and np.ndim(value) > 0

    def as_numpy(self, array: Any) -> np.ndarray:
        return np.asarray(array)

    def _tree(self, weights: Weights) -> Any:
        parts = zip(self._dtypes.items(), self.split(weights.flat), strict=True)
        leaves = {**self._others, **weights.buffers, **{name: part.astype(dtype) for (name, dtype), part in parts}}
        return jax.tree.unflatten(self._structure, leaves.values())

    def _value(self, weights: Weights) -> jax.Array:
        return jnp.asarray(one_number(self._loss(self._tree(weights))))

    def _on_device(self, arrays: Any) -> Any:
        return jax.device_put(arrays, self._device)

    def _number(self, weights: Weights) -> float:
        try:
            return float(self._compiled(weights))
        except (jax.errors.JAXTypeError, jax.errors.JAXIndexError):
            # The loss reads a value, or branches on one.
            self._compiled = self._value
            return float(self._value(weights))

    def loss_at(self, weights: Weights) -> float:
        return self._number(self._on_device(weights))

    def losses(self, origin: Weights, axes: np.ndarray, remeasures: bool = False) -> Losses:
        (centre, buffers), directions = self._on_device((origin, axes))

        def measure(points: np.ndarray, take: Callable[[float], object]) -> None:
            for place in points.astype(self.dtype):
                take(self._number(Weights(_moved(centre, directions, place), buffers)))

        return measure

    @cached_property
    def _product(self) -> Callable[[Weights, jax.Array], jax.Array]:
        def product(weights: Weights, direction: jax.Array) -> jax.Array:
            gradient = jax.grad(lambda flat: self._value(Weights(flat, weights.buffers)))
            return jax.jvp(gradient, (weights.flat,), (direction,))[1]

        return jax.jit(product)

    def hessian(self, weights: Weights) -> Product:
        here = self._on_device(weights)
        return lambda direction: np.asarray(self._product(here, self._on_device(direction.astype(self.dtype))))

    def as_given(self, weights: Weights, remeasures: bool = False) -> Any:
        return self._tree(self._on_device(weights))


@jax.jit
def _moved(centre: jax.Array, directions: jax.Array, place: jax.Array) -> jax.Array:
    # No product of matrices, which a GPU would take at a lower precision.
    return centre + (place[:, None] * directions).sum(axis=0)
