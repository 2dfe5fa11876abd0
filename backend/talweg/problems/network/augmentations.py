"""Random changes to a batch of images, which are [image, row, column, channel] and standardised.

Random numbers are drawn with the image as their first axis, so that padding a batch does not change them.
"""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from talweg.problems.network.noise import CounterRng

# A colour's lightness, as in torchvision.
_LUMA = np.array([0.2989, 0.587, 0.114], np.float32)


def shifted(probability: Any, images: jax.Array, rng: CounterRng, blank: Any) -> jax.Array:
    """Some are moved by -1, 0 or 1 pixels along each axis."""
    count = images.shape[0]
    moves = (jnp.floor(3 * rng.uniform(count, 2)).astype(int) - 1) * (rng.uniform(count, 1) < probability)
    framed = jnp.pad(images, ((0, 0), (1, 1), (1, 1), (0, 0)), constant_values=blank)
    return jax.vmap(lambda image, move: jax.lax.dynamic_slice(image, (*(move + 1), 0), images.shape[1:]))(framed, moves)


def flipped(probability: Any, images: jax.Array, rng: CounterRng) -> jax.Array:
    return jnp.where(rng.uniform(images.shape[0], 1, 1, 1) < probability, images[:, :, ::-1], images)


def jittered(strength: Any, images: jax.Array, rng: CounterRng, blank: Any) -> jax.Array:
    """Brightness, contrast and then saturation are each multiplied by up to 1 ± strength. Nothing is clipped."""

    def grey(light: jax.Array) -> jax.Array:
        return (light * _LUMA).sum(axis=3, keepdims=True) if light.shape[3] == 3 else light

    brightness, contrast, saturation = 1 + strength * (2 * rng.uniform(images.shape[0], 3).T[..., None, None, None] - 1)
    light = brightness * (images - blank)
    light = contrast * light + (1 - contrast) * grey(light).mean(axis=(1, 2), keepdims=True)
    light = saturation * light + (1 - saturation) * grey(light)
    return jnp.where(strength > 0, light + blank, images)


def boxes(share: Any, images: jax.Array, rng: CounterRng) -> jax.Array:
    """For each, a square whose side is this share of the image's, centred anywhere and cut off at the edges."""
    count, side = images.shape[:2]
    is_near = jnp.abs(jnp.arange(side) + 0.5 - side * rng.uniform(count, 2).T[..., None]) < share * side / 2
    return is_near[0, :, :, None, None] & is_near[1, :, None, :, None]


def pooled(images: jax.Array, offsets: jax.Array) -> jax.Array:
    """Graham's fractional max pooling by √2, with 2×2 windows placed as in PyTorch by `offsets` [axis, image].

    The result is stretched back to the image's size, so that the network's shape stays the same.
    """
    side = images.shape[1]
    size = int(side / math.sqrt(2))
    window, stride = np.arange(side) * size // side, (side - 2) / (size - 1)
    for axis in (1, 2):
        offset = offsets[axis - 1][:, None]
        first = jnp.floor((window + offset) * stride) - jnp.floor(offset * stride)
        first = jnp.where(window == size - 1, side - 2, first).astype(int)
        images = jax.vmap(
            lambda image, at, axis=axis - 1: jnp.maximum(*(image.take(at + k, axis, mode="clip") for k in (0, 1)))
        )(images, first)
    return images
