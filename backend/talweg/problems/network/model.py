"""The multilayer perceptron. Its weights are one flat vector, which optimizers and planes take as it is."""

import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.tree_util import register_dataclass

from talweg.core.tracing import cached, xp
from talweg.problems.network.seeding import stream

ACTIVATIONS: dict[str, Callable[[jax.Array], jax.Array]] = {
    "tanh": jnp.tanh,
    "relu": jax.nn.relu,
    "sigmoid": jax.nn.sigmoid,
    "gelu": partial(jax.nn.gelu, approximate=False),
    "linear": lambda z: z,
    "leaky_relu": lambda z: jnp.where(z > 0, z, 0.01 * z),
    "elu": jax.nn.elu,
}
# The variance of a weight, from its layer's inputs and outputs.
INITS: dict[str, Callable[[int, int], float]] = {
    "xavier": lambda inputs, outputs: 2 / (inputs + outputs),
    "he": lambda inputs, outputs: 2 / inputs,
    "lecun": lambda inputs, outputs: 1 / inputs,
    "normal": lambda inputs, outputs: 1,
    "zeros": lambda inputs, outputs: 0,
}
# As in torch.nn.BatchNorm1d.
NORM_EPSILON, NORM_MOMENTUM = 1e-5, 0.1

# `weight` is [inputs, outputs]. Under batch normalisation `gain` and `bias` follow the normalising.
Layer = dict[str, Any]


class Masks(NamedTuple):
    """Factors of one noisy pass."""

    # Dropout: [rows, units] for each hidden layer.
    units: list[jax.Array]
    # Stochastic depth: one for each hidden layer.
    layers: jax.Array


class Pass(NamedTuple):
    output: jax.Array
    # The mean of every hidden unit, then the variance of each. Empty without batch normalisation.
    statistics: jax.Array
    activations: list[jax.Array]


@dataclass(frozen=True)
class Model:
    """A program takes it as an argument, so that a `PaddedModel` can stand in."""

    inputs: int
    hidden: tuple[int, ...]
    # Zero for a regression.
    classes: int
    activation: str
    loss: str
    batch_norm: bool = False
    residual: bool = False

    @cached_property
    def shapes(self) -> list[dict[str, tuple[int, ...]]]:
        # Two classes need one output, the difference of their scores. A Gaussian has a mean and a log variance.
        outputs = self.classes if self.classes > 2 else 2 if self.loss == "gaussian" else 1
        return [
            {"weight": (before, after), "bias": (after,)}
            | ({"gain": (after,)} if self.batch_norm and depth < len(self.hidden) else {})
            for depth, (before, after) in enumerate(pairwise((self.inputs, *self.hidden, outputs)))
        ]

    @cached_property
    def size(self) -> int:
        return sum(math.prod(shape) for layer in self.shapes for shape in layer.values())

    @property
    def first_statistics(self) -> np.ndarray:
        return np.repeat(np.array([0, 1], np.float32), sum(self.hidden) * self.batch_norm)

    def split(self, weights: Any) -> list[Layer]:
        """The layers. Those of a NumPy vector are views of it."""
        cuts = np.cumsum([math.prod(shape) for layer in self.shapes for shape in layer.values()])[:-1]
        pieces = iter(xp.split(weights, cuts))
        return [{name: next(pieces).reshape(shape) for name, shape in layer.items()} for layer in self.shapes]

    def join(self, layers: list[Layer]) -> Any:
        return xp.concatenate(
            [own[name].ravel() for own, in_order in zip(layers, self.shapes, strict=True) for name in in_order]
        )

    def is_connection(self) -> np.ndarray:
        """1 for an entry of a weight matrix, 0 for a bias or gain."""
        marks = np.zeros(self.size, np.float32)
        for layer in self.split(marks):
            layer["weight"][:] = 1
        return marks

    def depths(self) -> np.ndarray:
        """The layer, from 0, that each parameter is in."""
        return np.repeat(np.arange(len(self.shapes)), [sum(map(math.prod, layer.values())) for layer in self.shapes])

    def padding_layers(self) -> Any:
        """How many of the hidden layers, from the last, are padding."""
        return 0

    def width(self, depth: int) -> Any:
        """A hidden layer's units that are not padding."""
        return self.hidden[depth]

    def is_own(self) -> Any:
        """Which parameters are not padding."""
        return True

    def weight_places(self) -> Any:
        """Each parameter's place among those, which decides the random number that it gets."""
        return jnp.arange(self.size)

    def unit_places(self, depth: int, rows: int) -> jax.Array:
        """Likewise, [rows, units] for a hidden layer."""
        return jnp.arange(rows)[:, None] * self.width(depth) + jnp.arange(self.hidden[depth])

    def is_skipped(self, depth: int) -> Any:
        """Whether a residual connection leads round this hidden layer."""
        return self.residual and depth > 0 and self.width(depth) == self.width(depth - 1)

    def activated(self, depth: int, z: jax.Array) -> jax.Array:
        return ACTIVATIONS[self.activation](z)

    def kept_units(self, masks: Masks) -> list[jax.Array]:
        """The factor of each hidden layer's units, for the first row."""
        return [
            units[0] * jnp.where(self.is_skipped(depth), masks.layers[depth], 1)
            for depth, units in enumerate(masks.units)
        ]

    def forward(
        self,
        weights: jax.Array,
        inputs: jax.Array,
        *,
        statistics: jax.Array | None = None,
        counted: jax.Array | None = None,
        masks: Masks | None = None,
        product: Callable[[jax.Array, jax.Array], jax.Array] = jnp.matmul,
    ) -> Pass:
        """Batch normalisation uses `statistics`, or else those of the `counted` rows."""
        *layers, last = self.split(weights)
        signal, means, variances, activations = inputs, [], [], []
        for depth, layer in enumerate(layers):
            z = product(signal, layer["weight"])
            if self.batch_norm:
                if statistics is None:
                    assert counted is not None
                    mean = mean_of(z, counted)
                    variance = mean_of((z - mean) ** 2, counted)
                else:
                    mean, variance = statistics.reshape(2, -1)[:, sum(self.hidden[:depth]) :][:, : z.shape[1]]
                means.append(mean)
                variances.append(variance)
                z = (z - mean) * jax.lax.rsqrt(variance + NORM_EPSILON) * layer["gain"]
            activations.append(self.activated(depth, z + layer["bias"]))
            own = activations[-1] * masks.units[depth] if masks else activations[-1]
            if (is_skipped := self.is_skipped(depth)) is not False:
                own = jnp.where(is_skipped, signal + (own * masks.layers[depth] if masks else own), own)
            signal = own
        seen = jnp.concatenate([*means, *variances]) if means else jnp.zeros(0)
        return Pass(product(signal, last["weight"]) + last["bias"], seen, activations)


register_dataclass(Model, data_fields=[], meta_fields=[each.name for each in fields(Model)])


def mean_of(values: jax.Array, counted: jax.Array) -> jax.Array:
    """The mean of the counted rows. The others are padding, or belong to another split."""
    return jnp.where(counted.reshape(-1, *[1] * (values.ndim - 1)), values, 0).sum(axis=0) / counted.sum()


@cached(64)
def first_weights(model: Model, init: str, scale: float, seed: int) -> np.ndarray:
    """Each layer has its own stream, so that models of different depths share the layers that they can."""
    layers = []
    for depth, shapes in enumerate(model.shapes):
        shape, random = shapes["weight"], stream(seed, "weights", 0 if depth == len(model.hidden) else depth + 1)
        weight = scale * math.sqrt(INITS[init](*shape)) * random.standard_normal(shape)
        layers.append({"weight": weight, "bias": np.zeros(shape[1]), "gain": np.ones(shape[1])})
    return model.join(layers).astype(np.float32)
