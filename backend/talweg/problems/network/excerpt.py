"""The part of a network that its diagram draws, and what a checkpoint keeps of the step that led to it."""

from itertools import pairwise
from typing import Any, NamedTuple

import jax.numpy as jnp

from talweg.core.tracing import xp
from talweg.problems.network.model import Model

MOST_UNITS = 16
# The first layer's weights are drawn as images, which need all of their pixels.
_MOST_PIXELS = 256


class LastStep(NamedTuple):
    # How far each weight moved.
    update: Any
    # Zero for what was dropped: each weight, and for the batch's first row each input and then each hidden unit.
    weights_kept: Any
    units_kept: Any

    @classmethod
    def none(cls, model: Model) -> "LastStep":
        return cls(jnp.zeros(model.size), jnp.ones(model.size), jnp.ones(model.inputs + sum(model.hidden)))


def widths_of(model: Model) -> list[int]:
    """Inputs, hidden layers, outputs."""
    return [model.inputs, *(layer["bias"][0] for layer in model.shapes)]


def shown_widths(model: Model, images: bool) -> list[int]:
    """How many of each layer's units, from the first."""
    inputs, *others = widths_of(model)
    return [min(inputs, _MOST_PIXELS if images else MOST_UNITS), *(min(width, MOST_UNITS) for width in others)]


def links_of(model: Model, images: bool, values: Any) -> Any:
    """For each layer: the weights between shown units, their biases, and the root mean square of all its weights."""
    parts = []
    for layer, (before, after) in zip(model.split(values), pairwise(shown_widths(model, images)), strict=True):
        weight = layer["weight"]
        parts += [weight[:before, :after].ravel(), layer["bias"][:after], xp.sqrt((weight**2).mean())[None]]
    return xp.concatenate(parts)


def links_size(model: Model, images: bool) -> int:
    return sum((before + 1) * after + 1 for before, after in pairwise(shown_widths(model, images)))


def of_step(model: Model, images: bool, gradient: Any, last: LastStep) -> Any:
    """The links' gradient, their update, which of them were kept, and which units."""
    links = (links_of(model, images, values) for values in (gradient, last.update, last.weights_kept * model.is_own()))
    return xp.concatenate([*links, last.units_kept])


def step_size(model: Model, images: bool) -> int:
    return 3 * links_size(model, images) + model.inputs + sum(model.hidden)
