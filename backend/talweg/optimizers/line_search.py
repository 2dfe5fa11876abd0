"""Turns a method's direction into a step."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax

from talweg.core.options import Condition, Option, toggle
from talweg.optimizers.base import Equation, Params, Values, branch, rate
from talweg.optimizers.parts import Part, StepRecord
from talweg.optimizers.searches import Found, Line, dot

# (line, keep=False) -> what it found.
Search = Callable[..., Found]

_MAX_TRIALS = 25
# After one failure the method forgets its curvature and tries again; after two it has no step.
_MAX_FAILURES = 2

STEP_SIZE = replace(
    rate(1.0, "Step size", "The share of the full step that it takes, or tries first."), range=(0.01, 2)
)
STEP_RULE = (
    Equation(r"\theta \gets \theta + \eta\, d", Condition("line_search", (False,))),
    Equation(
        r"\theta \gets \theta + \alpha \eta\, d, \quad \alpha \text{ by line search}",
        Condition("line_search", (True,)),
    ),
)


def line_search_option(default: bool) -> Option:
    help = "Finds a step that meets the strong Wolfe conditions. An uphill direction gives way to the gradient's."
    return toggle("line_search", "Line search", default, help)


class SearchState(NamedTuple):
    model: Any
    gradient: Params
    failures: jax.Array
    # Gradient evaluations that the last step cost.
    trials: jax.Array


def has_given_up(state: SearchState) -> jax.Array:
    """Whether the run takes no more steps for as long as its gradient stays the same."""
    return state.failures >= _MAX_FAILURES


def trial_count(values: Values, state: Any, size: int) -> Any:
    """The cost of a step. Its last trial counts as the next step's gradient."""
    return state.trials if isinstance(state, SearchState) else 1


def length_along(at: StepRecord, direction: jax.Array) -> jax.Array:
    """The step, as a multiple of the direction."""
    return jnp.where(jnp.any(at.step != 0), jnp.sum(at.step * direction) / jnp.sum(direction * direction), 0)


def trial_part(first: Callable[[StepRecord], jax.Array], search: Callable[[Values], Search]) -> Part:
    """The points that a step's search tried, by repeating it from its `first` trial step."""

    def points(at: StepRecord) -> jax.Array:
        if not isinstance(at.after, SearchState):
            return jnp.full((1, at.theta.size), jnp.nan)
        step, (value, grad) = first(at), jax.value_and_grad(at.value_fn)(at.shaped(at.theta))
        line = Line(at.shaped(step), at.shaped(at.theta), value, grad, at.value_fn)
        tried = search(at.values)(line, keep=True).tried
        was_made = (jnp.arange(len(tried)) < at.after.trials) & (at.values.get("line_search", 1) != 0)
        return at.theta + jnp.where(was_made, tried, jnp.nan)[:, None] * step

    return Part("trials", "trials", points, tone="scale")


def _searched_step(search: Search, line: Line) -> tuple[Params, Any]:
    found = search(line)
    return jax.tree.map(lambda part: jnp.where(found.share != 0, found.share * part, 0), line.step), found.trials


def _wolfe_step(line: Line) -> tuple[Params, Any]:
    """A step along the line that meets the Wolfe conditions, or no step."""
    direction, params, value, grad, value_fn = line
    search = optax.scale_by_zoom_linesearch(_MAX_TRIALS, initial_guess_strategy="one", stepsize_precision=1e-12)
    step, found = search.update(direction, search.init(params), params, value=value, grad=grad, value_fn=value_fn)
    # Near a minimum the loss changes by less than its rounding, and only the gradient shows progress.
    level = found.value <= value + 4 * jnp.finfo(value.dtype).eps * jnp.abs(value)
    flatter = optax.tree.norm(found.grad, squared=True) < 0.25 * optax.tree.norm(grad, squared=True)
    progress = (found.value < value) | (level & flatter)
    trials = found.info.num_linesearch_steps.astype(jnp.int32)
    return optax.tree.where(progress, step, optax.tree.zeros_like(step)), trials


def stepping_along(
    model: optax.GradientTransformation, values: Values, always_downhill: bool, search: Search | None = None
) -> optax.GradientTransformation:
    """Step against `model`'s preconditioned gradient, and stay finite and still once there is no step.

    The line search is Wolfe's, unless another is given.
    """
    model = optax.with_extra_args_support(model)
    searching, find = values["line_search"], partial(_searched_step, search) if search else _wolfe_step

    def init(params: Params) -> SearchState:
        return SearchState(model.init(params), optax.tree.zeros_like(params), jnp.int32(0), jnp.int32(0))

    def update(
        gradient: Params,
        state: SearchState,
        params: Params,
        *,
        value: jax.Array,
        grad: Params,
        value_fn: Any,
        **_: Any,
    ) -> tuple[Params, SearchState]:
        def move() -> tuple[Params, SearchState]:
            direction, learned = model.update(gradient, state.model, params, value_fn=value_fn)
            slope = dot(direction, gradient)
            has_direction = optax.tree.norm(direction, squared=True) != 0
            uphill = ~((slope > 0) & (slope < jnp.inf)) & has_direction & ((searching != 0) | always_downhill)
            steepest = optax.tree.scale(jnp.minimum(1, 1 / optax.tree.norm(gradient)), gradient)
            full = optax.tree.scale(-values["lr"], optax.tree.where(uphill, steepest, direction))
            step, trials = branch(
                searching, lambda: find(Line(full, params, value, grad, value_fn)), lambda: (full, jnp.int32(1))
            )
            failed = _same(optax.apply_updates(params, step), params)
            kept = optax.tree.where(failed | uphill, model.init(params), learned)
            return step, SearchState(kept, gradient, jnp.where(failed, state.failures + 1, 0), trials)

        def stay() -> tuple[Params, SearchState]:
            return optax.tree.zeros_like(params), state._replace(trials=jnp.int32(0))

        stuck = has_given_up(state) & _same(gradient, state.gradient)
        return jax.lax.cond(stuck, stay, move)

    return optax.GradientTransformationExtraArgs(init, update)


def _same(first: Params, second: Params) -> jax.Array:
    return jax.tree.reduce(jnp.logical_and, jax.tree.map(lambda a, b: jnp.all(a == b), first, second))
