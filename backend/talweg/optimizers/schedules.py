"""How the rate changes over a run."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp

from talweg.core.limits import MAX_STEPS
from talweg.core.options import Condition, Option, choice
from talweg.optimizers.base import Values


def _half_cosine(share: jax.Array) -> jax.Array:
    return (1 + jnp.cos(jnp.pi * share)) / 2


# The factor on the rate after `done` steps.
_SCHEDULES: dict[str, Callable[[jax.Array, Values], Any]] = {
    "constant": lambda done, values: jnp.ones_like(done),
    "step": lambda done, values: values["factor"] ** jnp.floor((done + 0.5) / values["period"]),
    "exponential": lambda done, values: values["factor"] ** (done / values["period"]),
    "inverse_time": lambda done, values: 1 / (1 + done / values["period"]),
    "cosine": lambda done, values: _half_cosine(done / values["steps"]),
    "warmup": lambda done, values: jnp.minimum(1, (done + 1) / values["period"]),
    "cyclic": lambda done, values: _half_cosine(done % values["period"] / values["period"]),
}

OPTIONS = (
    choice("schedule", "Schedule", tuple(_SCHEDULES), "How the rate changes over the run.", "Schedule"),
    Option(
        "period",
        "Period",
        200,
        "Steps in one drop, one halving of 1/t, the warm-up or one cycle.",
        kind="integer",
        range=(1, 2000),
        scale="log",
        limits=(1, MAX_STEPS),
        group="Schedule",
        when=Condition("schedule", ("step", "exponential", "inverse_time", "warmup", "cyclic")),
    ),
    Option(
        "factor",
        "Factor",
        0.5,
        "What each period multiplies the rate by.",
        group="Schedule",
        when=Condition("schedule", ("step", "exponential")),
    ),
)


def scheduled_rate(values: Values, done: jax.Array) -> jax.Array:
    schedules = list(_SCHEDULES.values())
    if isinstance(values["schedule"], jax.core.Tracer):
        index = jnp.asarray(values["schedule"], jnp.int32)
        return values["lr"] * jax.lax.switch(index, [lambda shape=shape: shape(done, values) for shape in schedules])
    return values["lr"] * schedules[int(values["schedule"])](done, values)
