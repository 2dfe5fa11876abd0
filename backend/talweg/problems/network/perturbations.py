"""What the random regularisers do to a batch or to the weights, at one step."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

from talweg.optimizers.base import Values, branch
from talweg.problems.network import augmentations
from talweg.problems.network.model import Masks, Model
from talweg.problems.network.noise import CounterRng


class Batch(NamedTuple):
    inputs: jax.Array
    target: jax.Array
    masks: Masks

    @classmethod
    def plain(cls, model: Model, inputs: jax.Array, target: jax.Array) -> "Batch":
        units = [jnp.ones((inputs.shape[0], width)) for width in model.hidden]
        return cls(inputs, target, Masks(units, jnp.ones(len(model.hidden))))


class WeightNoise(NamedTuple):
    """The network is run with weights × factor + offset, and `gradient` is added to its gradient."""

    factor: jax.Array
    offset: jax.Array
    gradient: jax.Array

    @classmethod
    def none(cls, model: Model) -> "WeightNoise":
        return cls(jnp.ones(model.size), jnp.zeros(model.size), jnp.zeros(model.size))


@dataclass(frozen=True)
class Context:
    """What a random effect can draw on."""

    model: Model
    values: Values
    rng: CounterRng
    # In training only: what gives the inputs and targets of some rows, the shape of their images, if any,
    # and this step's number from each regulariser's `per_step`.
    rows: Callable[[jax.Array], Sequence[jax.Array]] = lambda _: ()
    pixels: tuple[int, ...] = ()
    drawn: Mapping[str, jax.Array] = field(default_factory=dict)


def images_in(inputs: jax.Array, shape: tuple[int, ...]) -> jax.Array:
    return inputs[:, : math.prod(shape)].reshape(inputs.shape[0], *shape)


def with_images(inputs: jax.Array, images: jax.Array) -> jax.Array:
    """The pixels' squares, if any, stay."""
    return inputs.at[:, : math.prod(images.shape[1:])].set(images.reshape(inputs.shape[0], -1))


def on_images(change: Callable[[Any, jax.Array, Context], jax.Array]) -> Callable[[Any, Batch, Context], Batch]:
    def effect(strength: Any, batch: Batch, at: Context) -> Batch:
        if not at.pixels:
            return batch
        return batch._replace(
            inputs=with_images(batch.inputs, change(strength, images_in(batch.inputs, at.pixels), at))
        )

    return effect


def _partners(batch: Batch, at: Context) -> Sequence[jax.Array]:
    return at.rows((at.rng.uniform(batch.inputs.shape[0]) * at.values["own_rows"]).astype(int))


def cutmix(probability: Any, batch: Batch, at: Context) -> Batch:
    count, images, (inputs, target) = batch.inputs.shape[0], images_in(batch.inputs, at.pixels), _partners(batch, at)
    side = jnp.sqrt(at.rng.uniform(count, 1)) * (at.rng.uniform(count, 1) < probability)
    pasted = augmentations.boxes(side, images, at.rng)
    return batch._replace(
        inputs=with_images(batch.inputs, jnp.where(pasted, images_in(inputs, at.pixels), images)),
        target=batch.target + pasted.mean(axis=(1, 2)) * (target - batch.target),
    )


def pool(is_on: Any, images: jax.Array, at: Context) -> jax.Array:
    offsets = at.rng.uniform(images.shape[0], 2).T
    return branch(is_on, lambda: augmentations.pooled(images, offsets), lambda: images)


def pooled_evenly(images: jax.Array) -> jax.Array:
    return augmentations.pooled(images, jnp.full((2, images.shape[0]), 0.4))


def mixup(alpha: Any, batch: Batch, at: Context) -> Batch:
    inputs, target = (
        own + at.drawn["mixup"] * (other - own)
        for own, other in zip((batch.inputs, batch.target), _partners(batch, at), strict=True)
    )
    return batch._replace(inputs=inputs, target=target)


def input_noise(spread: Any, batch: Batch, at: Context) -> Batch:
    return batch._replace(inputs=batch.inputs + spread * at.rng.normal(*batch.inputs.shape))


def drop_units(drop: Any, batch: Batch, at: Context) -> Batch:
    units = [
        mask * at.rng.dropout_mask(drop, places=at.model.unit_places(depth, mask.shape[0]))
        for depth, mask in enumerate(batch.masks.units)
    ]
    at.rng.rewind(at.model.padding_layers())
    return batch._replace(masks=batch.masks._replace(units=units))


def drop_layers(drop: Any, batch: Batch, at: Context) -> Batch:
    layers = batch.masks.layers * at.rng.dropout_mask(drop, len(at.model.hidden))
    return batch._replace(masks=batch.masks._replace(layers=layers))


def drop_inputs(drop: Any, batch: Batch, at: Context) -> Batch:
    return batch._replace(inputs=batch.inputs * at.rng.dropout_mask(drop, *batch.inputs.shape))


def drop_weights(drop: Any, noise: WeightNoise, at: Context) -> WeightNoise:
    mask = jnp.where(at.model.is_connection(), at.rng.dropout_mask(drop, places=at.model.weight_places()), 1)
    return noise._replace(factor=noise.factor * mask)


def weight_noise(spread: Any, noise: WeightNoise, at: Context) -> WeightNoise:
    normal = at.rng.normal(places=at.model.weight_places())
    return noise._replace(offset=noise.offset + spread * at.model.is_connection() * normal)


def gradient_noise(spread: Any, noise: WeightNoise, at: Context) -> WeightNoise:
    normal = at.rng.normal(places=at.model.weight_places())
    return noise._replace(gradient=noise.gradient + spread * at.model.is_own() * normal)
