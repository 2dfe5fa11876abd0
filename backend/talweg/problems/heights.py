"""Maps losses to heights from 0 to 1, so that narrow valleys show on any surface, negative ones too."""

import jax
import jax.numpy as jnp

# The scale is bent until the average height is this. More than a half favours the low ground.
_MEAN_HEIGHT = 0.6
_SAMPLES_PER_SIDE = 24
_BANDS = 12


def heights(loss: jax.Array) -> jax.Array:
    """Heights for a square grid: in the order of the losses, and NaN where there is none."""
    finite = jnp.isfinite(loss)
    low, high = jnp.min(jnp.where(finite, loss, jnp.inf)), jnp.max(jnp.where(finite, loss, -jnp.inf))
    share = jnp.where(finite, (loss - low) / jnp.where(high > low, high - low, 1), jnp.nan)
    stride = max(1, loss.shape[0] // _SAMPLES_PER_SIDE)
    sample = jax.lax.slice(share, (0, 0), share.shape, (stride, stride))
    log_k = _bend_for(sample)
    return _spread(_bent(share, log_k), _bent(sample, log_k))


def _bent(share: jax.Array, log_k: jax.Array) -> jax.Array:
    return jnp.log1p(jnp.exp(log_k) * share) / jnp.log1p(jnp.exp(log_k))


def _bend_for(sample: jax.Array) -> jax.Array:
    def bisect(_: int, search: tuple[jax.Array, jax.Array]) -> tuple[jax.Array, jax.Array]:
        log_k, reach = search
        return log_k + jnp.where(jnp.nanmean(_bent(sample, log_k)) < _MEAN_HEIGHT, reach, -reach), reach / 2

    return jax.lax.fori_loop(0, 10, bisect, (jnp.asarray(20, sample.dtype), jnp.asarray(12, sample.dtype)))[0]


def _spread(height: jax.Array, sample: jax.Array) -> jax.Array:
    """Give more of the scale to the bands of height where much of the ground lies."""
    bands = jnp.arange(_BANDS, dtype=height.dtype)
    nearness = jnp.maximum(0, 1.5 - jnp.abs(_BANDS * sample.reshape(-1, 1) - bands - 0.5))
    crowding = jnp.sqrt(1 + jnp.nansum(nearness, axis=0))
    shares = crowding / jnp.sum(crowding)
    return sum(
        (shares[band] * jnp.clip(_BANDS * height - band, 0, 1) for band in range(_BANDS)), jnp.zeros_like(height)
    )
