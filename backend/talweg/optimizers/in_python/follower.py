"""Stands for any optimizer in Python inside a compiled program, so that all of them share their programs.

Its `draw` is the point that the step has reached. Its state shows what the step was given.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax.flatten_util import ravel_pytree

from talweg.optimizers.base import Optimizer, Params, Values, rate


class Seen(NamedTuple):
    loss: jax.Array
    lr: jax.Array
    # After clipping, and before.
    given: Params
    gradient: Params

    def flat(self) -> jax.Array:
        """As `Losses.at` gives it."""
        return ravel_pytree((self.loss, self.lr, self.given))[0]


def _build(values: Values) -> optax.GradientTransformation:
    def init(params: Params) -> Seen:
        zero, zeros = jnp.zeros((), jax.tree.leaves(params)[0].dtype), optax.tree.zeros_like(params)
        return Seen(zero, zero, zeros, zeros)

    def update(given: Params, state: Seen, params: Params, *, value: Any, grad: Params, **_: Any) -> Any:
        return None, Seen(value, jnp.asarray(values["lr"], value.dtype), given, grad)

    return optax.GradientTransformationExtraArgs(init, update)


def _balancing(values: Values, state: Seen, params: Params) -> Params:
    """How the rule applies its decay is not known. At rest, it is as strong as the gradient that it holds off."""

    def divisor(gradient: jax.Array, weights: jax.Array) -> jax.Array:
        return jnp.nan_to_num(jnp.maximum(0, -gradient / (weights * values["weight_decay"])), posinf=0)

    return jax.tree.map(divisor, state.gradient, params)


FOLLOWER = Optimizer("follower", "", "", "", "", (), (rate(1),), _build, follows=True)
DECAYING_FOLLOWER = replace(FOLLOWER, name="decaying_follower", decoupled_decay=True, divisor=_balancing)


def in_programs(optimizer: Optimizer) -> Optimizer:
    """The one that is compiled for it."""
    if not optimizer.runs_in_python:
        return optimizer
    return DECAYING_FOLLOWER if optimizer.decoupled_decay else FOLLOWER
