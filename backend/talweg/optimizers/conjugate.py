"""Nonlinear conjugate gradients."""

from dataclasses import replace
from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import optax

from talweg.core.options import Option
from talweg.optimizers.base import Optimizer, Params, Values, equations
from talweg.optimizers.line_search import STEP_SIZE, Search, length_along, stepping_along, trial_count, trial_part
from talweg.optimizers.parts import Part, StepRecord, as_vector, downhill
from talweg.optimizers.searches import dot, to_the_bottom


class Last(NamedTuple):
    """Of the step before. A gradient of zero means that there was none."""

    params: Params
    gradient: Params
    direction: Params


def _conjugate(gradient: Params, last: Last) -> tuple[jax.Array, Params]:
    """β, and the direction. One that would lead uphill starts afresh."""
    beta = dot(gradient, optax.tree.sub(gradient, last.gradient)) / dot(last.gradient, last.gradient)
    is_downhill = beta * dot(gradient, last.direction) < dot(gradient, gradient)
    beta = jnp.where((beta > 0) & (beta < jnp.inf) & is_downhill, beta, 0)
    return beta, jax.tree.map(lambda g, d: beta * d - g, gradient, last.direction)


def _init(params: Params) -> Last:
    return Last(params, optax.tree.zeros_like(params), optax.tree.zeros_like(params))


def _update(gradient: Params, last: Last, params: Params) -> tuple[Params, Last]:
    """The first trial, negated: the tangent falls as far over it as over the last step (Nocedal and Wright, 3.60)."""
    direction, moved = _conjugate(gradient, last)[1], optax.tree.sub(params, last.params)
    length = jnp.sqrt(dot(direction, direction))
    guess = jnp.minimum(dot(last.gradient, moved) / dot(gradient, direction), 2 * jnp.sqrt(dot(moved, moved)) / length)
    guess = jnp.where(guess > 0, guess, jnp.minimum(1, 1 / length))
    return optax.tree.scale(-guess, direction), Last(params, gradient, direction)


def _search(values: Values) -> Search:
    return partial(to_the_bottom, tolerance=values["tolerance"])


def _explained(at: StepRecord) -> tuple[jax.Array, jax.Array]:
    beta, direction = _conjugate(at.shaped(at.g), at.before.model)
    return beta, as_vector(direction)


def _alpha(at: StepRecord) -> jax.Array:
    return length_along(at, _explained(at)[1])


def _first_trial(at: StepRecord) -> jax.Array:
    return -at.lr * as_vector(_update(at.shaped(at.g), at.before.model, at.shaped(at.theta))[0])


CG = Optimizer(
    name="cg",
    title="Conjugate gradients",
    aliases=("conjugate gradient", "nonlinear cg", "polak-ribiere"),
    family="Using curvature",
    help="Searches along directions that never undo each other. It ends a quadratic in one step for each dimension.",
    source="Polak and Ribière (1969), with β kept from falling below zero; Nocedal and Wright (2006), section 5.2",
    rule=equations(
        r"\beta = \max\left(0, \frac{g \cdot (g - g_{\text{last}})}{\|g_{\text{last}}\|^2}\right)",
        r"d \gets \beta d - g, \quad \text{or } {-g} \text{ if that is uphill}",
        r"\theta \gets \theta + \alpha\, d, \quad \alpha \text{ at the bottom of the line}",
    ),
    parts=(
        Part("last_d", "value", lambda at: at.old("direction"), r"d_{\text{last}}", tone="velocity"),
        Part("beta", "value", lambda at: _explained(at)[0], r"\beta"),
        Part("alpha", "value", _alpha, r"\text{line search: } \alpha"),
        trial_part(_first_trial, _search),
        Part(
            "carried",
            "term",
            lambda at: _alpha(at) * _explained(at)[0] * at.old("direction"),
            r"+\alpha\beta\, d_{\text{last}}",
            title="last direction",
            tone="velocity",
        ),
        downhill(r"-\alpha g", lambda at: -_alpha(at) * at.g),
    ),
    options=(
        replace(STEP_SIZE, label="First trial", help="Multiplies the length that each search tries first."),
        Option(
            "tolerance",
            "Slope left",
            0.4,
            "A search may end with this share of its slope left. At 0 it is exact, as it always is on a quadratic.",
            range=(1e-6, 0.9),
            scale="log",
            limits=(0, 0.9),
            group="main",
        ),
    ),
    build=lambda values: stepping_along(
        optax.GradientTransformation(_init, _update), {**values, "line_search": 1}, True, _search(values)
    ),
    cost=trial_count,
    second_order=True,
    makes_trials=True,
)
