"""A small network is padded to one of a few sizes. Its widths, depth and activation are then data, and compile nothing.

A padding unit puts out zero, so its weights get no gradient and stay zero. A padding layer is skipped.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields, replace
from functools import lru_cache, partial
from itertools import cycle, product
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.tree_util import register_dataclass

from talweg.core.limits import MAX_WIDTH
from talweg.core.seam import replaceable
from talweg.core.tracing import is_traced
from talweg.problems.network.datasets import DATASETS
from talweg.problems.network.model import ACTIVATIONS, Model

DEPTHS, _WIDTHS = (1, 2, 4, 6), (8, 16, 32)
# The data sets' own networks are trained so often that a program for each pays.
_USUAL_NETWORKS = tuple(dict.fromkeys((dataset.hidden, dataset.activation) for dataset in DATASETS.values()))
_MOST_PARAMETERS = 2**13


def _fitting(count: int, sizes: tuple[int, ...]) -> int:
    """The first size that holds it, or zero."""
    return next((size for size in sizes if size >= count), 0)


@jax.custom_jvp
def _activated(choice: jax.Array, z: jax.Array) -> jax.Array:
    return jax.lax.switch(choice, list(ACTIVATIONS.values()), z)


@_activated.defjvp
def _with_slope(given: Any, changes: Any) -> tuple[jax.Array, jax.Array]:
    """One switch gives the slope too, so that the backward pass needs none."""
    choice, z = given
    pairs = [lambda z, each=each: jax.jvp(each, (z,), (jnp.ones_like(z),)) for each in ACTIVATIONS.values()]
    value, slope = jax.lax.switch(choice, pairs, z)
    return value, slope * changes[1]


@partial(
    register_dataclass,
    data_fields=["choice", "widths", "extra_layers", "own_weights"],
    meta_fields=[each.name for each in fields(Model)],
)
@dataclass(frozen=True, kw_only=True)
class PaddedModel(Model):
    """`hidden` is the padded shape. Those that differ only in their arrays are equal, and so share programs."""

    # The activation's place in `ACTIVATIONS`, and the network's own width in each hidden layer.
    choice: Any = field(compare=False)
    widths: Any = field(compare=False)
    extra_layers: Any = field(compare=False)
    # Each weight's place among the network's own, or -1.
    own_weights: Any = field(compare=False)

    def padding_layers(self) -> Any:
        return self.extra_layers

    def width(self, depth: int) -> Any:
        return self.widths[depth]

    def is_own(self) -> Any:
        return self.own_weights >= 0

    def weight_places(self) -> Any:
        return self.own_weights

    def is_skipped(self, depth: int) -> Any:
        may_be_padding = depth > 0 and _fitting(depth, DEPTHS) == len(self.hidden)
        return super().is_skipped(depth) | (may_be_padding and self.width(depth) == 0)

    def activated(self, depth: int, z: jax.Array) -> jax.Array:
        return jnp.where(jnp.arange(self.hidden[depth]) < self.width(depth), _activated(self.choice, z), 0)


@dataclass(frozen=True, eq=False)
class Form:
    """A network as its programs take it. In this form they are compiled for it alone, and nothing is padded."""

    model: Model

    def padded(self, values: Any) -> Any:
        """The last axis holds the weights, and perhaps the batch statistics after them."""
        return values

    def trimmed(self, values: Any) -> Any:
        """The reverse of `padded`."""
        return values

    def trimmed_units(self, values: Any, first: int = 0, most: int = MAX_WIDTH) -> Any:
        """From `first` on, the second axis holds up to `most` units of each hidden layer."""
        return values


@dataclass(frozen=True, eq=False)
class PaddedForm(Form):
    model: PaddedModel
    # Where the network's own weights lie, and then its own batch statistics.
    places: np.ndarray
    own_size: int

    def padded(self, values: Any) -> Any:
        count = values.shape[-1]
        length = self.model.size + len(self.model.first_statistics) * (count > self.own_size)
        whole = np.zeros((*values.shape[:-1], length), np.float32)
        whole[..., self.places[:count]] = values
        return whole

    def trimmed(self, values: Any) -> Any:
        return np.asarray(values).take(self.places[: None if values.shape[-1] > self.model.size else self.own_size], -1)

    def trimmed_units(self, values: Any, first: int = 0, most: int = MAX_WIDTH) -> Any:
        is_padding = np.arange(min(most, self.model.hidden[0])) >= self.model.widths[:, None]
        return np.delete(values, first + np.flatnonzero(is_padding), axis=1)


@lru_cache(256)
def padded_form(model: Model, room: tuple[int, ...] = _WIDTHS) -> Form:
    """Padded to one of the widths in `room`, if it fits."""
    depth, width = _fitting(len(model.hidden), DEPTHS), _fitting(max(model.hidden, default=0), room)
    if not (model.hidden and depth and width):
        return Form(model)
    larger, extra = replace(model, hidden=(width,) * depth, activation=""), depth - len(model.hidden)
    if larger.size > _MOST_PARAMETERS:
        return Form(model)
    is_own = np.zeros(larger.size, bool)
    layers = larger.split(is_own)
    for layer, shapes in zip([*layers[: len(model.hidden)], layers[-1]], model.shapes, strict=True):
        for name, shape in shapes.items():
            layer[name][tuple(map(slice, shape))] = True
    widths = np.array([*model.hidden, *[0] * extra], np.int32)
    padded = PaddedModel(
        **asdict(larger),
        choice=np.int32(list(ACTIVATIONS).index(model.activation)),
        widths=widths,
        extra_layers=np.int32(extra),
        own_weights=np.where(is_own, is_own.cumsum() - 1, -1).astype(np.int32),
    )
    statistics = np.tile((np.arange(width) < widths[:, None]).ravel(), 2 * model.batch_norm)
    return PaddedForm(padded, np.flatnonzero(np.append(is_own, statistics)), model.size)


@replaceable
def shared_form(model: Model) -> Form:
    return Form(model) if (model.hidden, model.activation) in _USUAL_NETWORKS else padded_form(model)


def form_of(model: Model, *arrays: Any) -> Form:
    """It depends on the model alone, never on what is compiled already. An export, which traces, pads nothing."""
    return Form(model) if is_traced(arrays) else shared_form(model)


def likely_networks() -> Iterator[dict[str, Any]]:
    """On the default data: one of each padded shape, and those that have programs of their own."""
    shapes = ((width,) * depth for depth, width in product(DEPTHS, _WIDTHS))
    # No network of these shapes and activations is a usual one. The diagram's plot of each activation is a program.
    padded = (([width - 1 for width in shape], name) for shape, name in zip(shapes, cycle(ACTIVATIONS)))
    for hidden, activation in (*padded, *_USUAL_NETWORKS):
        yield {"network": {"hidden": list(hidden), "activation": activation}, "steps": 2, "runs": ["adam"]}
