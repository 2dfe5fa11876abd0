"""The baseline that uses no gradient."""

from typing import Any

import jax
import optax

from talweg.optimizers.base import Optimizer, Params, Values, equations, rate
from talweg.optimizers.parts import Part, StepRecord


def _random_search(values: Values) -> optax.GradientTransformation:
    def update(
        gradient: Params,
        state: Any,
        params: Params,
        *,
        value: jax.Array,
        value_fn: Any,
        draw: Params,
        **_: Any,
    ) -> tuple[Params, Any]:
        trial = optax.tree.scale(values["lr"], draw)
        better = value_fn(optax.apply_updates(params, trial)) < value
        return optax.tree.where(better, trial, optax.tree.zeros_like(trial)), state

    return optax.GradientTransformationExtraArgs(optax.init_empty_state, update)


def _is_kept(at: StepRecord) -> jax.Array:
    return at.loss(at.theta + at.lr * at.draw) < at.loss(at.theta)


RANDOM_SEARCH = Optimizer(
    name="random_search",
    title="Random search",
    family="Without a gradient",
    help="Tries a random step and keeps it if the loss falls. Uses no gradient.",
    source="Matyas (1965)",
    rule=equations(
        r"\xi \sim \mathcal N(0, I)",
        r"\theta \gets \theta + \eta\, \xi \quad \text{if } f(\theta + \eta\, \xi) < f(\theta)",
    ),
    parts=(
        Part("draw", "value", lambda at: at.draw, r"\xi", tone="other"),
        Part("trial", "point", lambda at: at.theta + at.lr * at.draw, title="trial", tone="other"),
        Part("kept", "value", _is_kept, r"k = [f(\theta + \eta\xi) < f(\theta)]"),
        Part("jump", "term", lambda at: _is_kept(at) * at.lr * at.draw, r"+k\, \eta\xi", title="kept", tone="other"),
    ),
    options=(rate(0.05, "Step size", "The spread of the trial steps."),),
    build=_random_search,
    random=True,
)
