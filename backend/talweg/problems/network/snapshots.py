"""A snapshot ensemble: keeps the network at the end of each of the last cycles, and answers with them all."""

from dataclasses import replace

import jax
import jax.numpy as jnp

from talweg.core.options import Condition, toggle
from talweg.optimizers.base import Values

COUNT = 5
SWITCH = replace(
    toggle("snapshots", "Snapshot ensemble", False, "Predicts with the ends of the last five cycles.", "Averaging"),
    when=Condition("schedule", ("cyclic",)),
)


def kept(values: Values, copies: jax.Array, network: jax.Array, step: jax.Array) -> jax.Array:
    cycle, place = jnp.divmod(step, values["period"].astype(int))
    slot = (cycle - 1) % COUNT
    return copies.at[slot].set(jnp.where(place == 0, network, copies[slot]))


def answering(values: Values, step: jax.Array) -> jax.Array:
    return jnp.arange(COUNT) < step // values["period"].astype(int)
