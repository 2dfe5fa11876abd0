"""AdamP: AdamW that does not lengthen weights whose length the loss ignores."""

from dataclasses import replace
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jax.flatten_util import ravel_pytree

from talweg.core.options import Option
from talweg.core.tracing import xp
from talweg.optimizers.adam import ADAM, ADAMW
from talweg.optimizers.base import Params, Values, as_arrays, equations, weight_decay
from talweg.optimizers.parts import Part, StepRecord, as_vector, decay_pull


def _projected(values: Values, weights: jax.Array, gradient: jax.Array, step: jax.Array) -> tuple[jax.Array, jax.Array]:
    """Of a matrix with a column for each unit: the step, and the factor on the decay.

    The loss is taken to ignore each column's length, or else the whole matrix's, if the gradient is square to it.
    """
    ratio = jnp.ones((), step.dtype)
    kept = step
    for axis, size in ((None, weights.size), (0, weights.shape[0])):
        length, slope = (jnp.sqrt(jnp.sum(each * each, axis)) for each in (weights, gradient))
        cosine = (
            jnp.sum(weights * gradient, axis) / jnp.maximum(length, values["eps"]) / jnp.maximum(slope, values["eps"])
        )
        is_square = jnp.abs(cosine).max() < values["delta"] / xp.sqrt(size).astype(step.dtype)
        outward = weights / (length + values["eps"])
        kept = jnp.where(is_square, step - outward * jnp.sum(outward * step, axis), kept)
        ratio = jnp.where(is_square, values["decay_ratio"], ratio)
    return kept, ratio


def _parts_of_step(values: Values, weights: Any, gradient: Any, step: Any) -> tuple[jax.Array, jax.Array]:
    """Adam's step once it is projected, and the decay's. With no matrix, all count as one unit's weights."""

    def of_array(weights: jax.Array, gradient: jax.Array, step: jax.Array) -> tuple[jax.Array, jax.Array]:
        kept, ratio = _projected(values, weights, gradient, step) if weights.ndim == 2 else (step, 1)
        return kept, -values["lr"] * values["weight_decay"] * (ratio * weights)

    arrays, rejoin = as_arrays(values, weights)
    if all(array.ndim < 2 for array in arrays):
        kept, decay = of_array(*(ravel_pytree(tree)[0][:, None] for tree in (weights, gradient, step)))
        unflatten = ravel_pytree(weights)[1]
        return unflatten(kept[:, 0]), unflatten(decay[:, 0])
    parts = map(of_array, arrays, as_arrays(values, gradient)[0], as_arrays(values, step)[0])
    kept, decay = map(rejoin, zip(*parts, strict=True))
    return kept, decay


def _as_adam(values: Values) -> Values:
    return {**values, "bias_correction": True, "amsgrad": False}


def _adamp(values: Values) -> optax.GradientTransformation:
    adam = ADAM.build(_as_adam(values))

    def update(gradient: Params, state: Any, params: Params) -> tuple[Params, Any]:
        step, state = adam.update(gradient, state, params)
        return optax.tree.add(*_parts_of_step(values, params, gradient, step)), state

    return optax.GradientTransformation(adam.init, update)


def _in_adam(part: Part, at: StepRecord) -> Any:
    return part.value(at._replace(values=_as_adam(at.values)))


_ADAM_PARTS = tuple(
    replace(part, value=partial(_in_adam, part), when=None)
    for part in ADAM.parts
    if part.when is None or _as_adam({})[part.when.name] in part.when.values
)


def _explained(at: StepRecord) -> tuple[jax.Array, jax.Array]:
    """What the projection adds to Adam's step, and the decay."""
    step: Any = sum(part.value(at) for part in _ADAM_PARTS if part.kind == "term")
    kept, decay = map(as_vector, _parts_of_step(at.values, *map(at.shaped, (at.theta, at.g, step))))
    return kept - step, decay


def _is_projected(at: StepRecord) -> jax.Array:
    return jnp.any(_explained(at)[0] != 0)


ADAMP = replace(
    ADAMW,
    name="adamp",
    title="AdamP",
    family="Adam's relatives",
    help="AdamW, less the part of a step that only lengthens weights whose length the loss ignores.",
    source="Heo et al. (2021), as their adamp package; a surface's point counts as one unit's weights",
    rule=equations(
        *ADAM.rule[:2],
        r"p = \frac{m / (1 - \beta_1^t)}{\sqrt{s / (1 - \beta_2^t)} + \epsilon}, \quad c = 1",
        r"\text{if } |\cos(\theta, g)| < \tfrac{\delta}{\sqrt n}: \; p \gets p - (\hat\theta \cdot p)\, \hat\theta,"
        r" \quad c = r",
        r"\theta \gets \theta - \eta\, (p + c \lambda \theta)",
    ),
    parts=(
        *_ADAM_PARTS,
        Part("kept", "value", _is_projected, r"k = [|\cos(\theta, g)| < \delta / \sqrt n]"),
        Part("c", "value", lambda at: jnp.where(_is_projected(at), at.values["decay_ratio"], 1), "c"),
        Part(
            "projection",
            "term",
            lambda at: _explained(at)[0],
            r"+k\, (\theta \cdot \tilde\eta\, \hat m)\, \theta / \|\theta\|^2",
            title="projection",
            tone="model",
        ),
        decay_pull(r"-\eta c \lambda\theta", lambda at: _explained(at)[1]),
    ),
    options=(
        *(option for option in ADAM.options if option.kind != "toggle"),
        weight_decay(group=""),
        Option("delta", "Threshold", 0.1, "How nearly square to the weights the gradient must be.", symbol=r"\delta"),
        Option("decay_ratio", "Decay ratio", 0.1, "The share of the decay that projected weights get.", symbol="r"),
    ),
    build=_adamp,
)
