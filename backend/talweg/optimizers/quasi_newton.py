"""Methods that learn the curvature from the change in the gradient."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax.flatten_util import ravel_pytree

from talweg.core.options import Option
from talweg.optimizers.base import Optimizer, Params, equations
from talweg.optimizers.line_search import STEP_RULE, STEP_SIZE, line_search_option, stepping_along, trial_count
from talweg.optimizers.newton import Symmetric, model_parts
from talweg.optimizers.parts import StepRecord

_MAX_MEMORY = 100


class BFGSState(NamedTuple):
    updates: jax.Array
    params: jax.Array
    gradient: jax.Array
    inverse_hessian: jax.Array


def _scale_by_bfgs() -> optax.GradientTransformation:
    def init(params: Params) -> BFGSState:
        zeros = jnp.zeros_like(ravel_pytree(params)[0])
        return BFGSState(jnp.int32(0), zeros, zeros, jnp.eye(zeros.size, dtype=zeros.dtype))

    def update(gradient: Params, state: BFGSState, params: Params) -> tuple[Params, BFGSState]:
        point, unflatten = ravel_pytree(params)
        g = ravel_pytree(gradient)[0]
        s, y = point - state.params, g - state.gradient
        curving = (state.updates > 0) & (s @ y > 0)
        rho = jnp.where(curving, 1 / (s @ y), 0)
        # The identity is scaled to the first curvature seen (Nocedal and Wright, equation 6.20).
        inverse = state.inverse_hessian * jnp.where(curving & (state.updates == 1), (s @ y) / (y @ y), 1)
        pulled = inverse @ y
        inverse += jnp.outer(rho * s, (1 + rho * (y @ pulled)) * s - pulled) - jnp.outer(pulled, rho * s)
        # With no curvature yet, the first step is at most one unit long.
        first = jnp.where(state.updates == 0, jnp.minimum(1, 1 / jnp.sqrt(g @ g)), 1)
        return unflatten(first * (inverse @ g)), BFGSState(state.updates + 1, point, g, inverse)

    return optax.GradientTransformation(init, update)


def _scale_by_lbfgs(memory: Any) -> optax.GradientTransformation:
    if not isinstance(memory, jax.core.Tracer):
        return optax.scale_by_lbfgs(int(memory))
    # optax cannot trace the memory, but it ignores a pair whose weight is zero.
    lbfgs = optax.scale_by_lbfgs(_MAX_MEMORY)

    def update(gradient: Params, state: Any, params: Params) -> tuple[Params, Any]:
        age = (state.count - 1 - jnp.arange(_MAX_MEMORY)) % _MAX_MEMORY
        weights = jnp.where(age < memory, state.weights_memory, 0)
        return lbfgs.update(gradient, state._replace(weights_memory=weights), params)

    return optax.GradientTransformation(lbfgs.init, update)


def _inverse(matrix: jax.Array) -> Symmetric:
    a, b, c = matrix[0, 0], matrix[0, 1], matrix[1, 1]
    return c / (a * c - b * b), -b / (a * c - b * b), a / (a * c - b * b)


def _first_scale(at: StepRecord) -> jax.Array:
    return jnp.minimum(1, 1 / jnp.hypot(*at.g))


# A failed step resets the state, so both models are recomputed from the state before the step.
def _bfgs_model(at: StepRecord) -> Symmetric:
    _, learned = _scale_by_bfgs().update(tuple(at.g), at.before.model, tuple(at.theta))
    return _inverse(learned.inverse_hessian * jnp.where(at.before.model.updates == 0, _first_scale(at), 1))


def _lbfgs_model(at: StepRecord) -> Symmetric:
    """The matrix that the two-loop recursion applies and never forms."""
    count = at.before.model.count
    _, learned = _scale_by_lbfgs(at.values["memory"]).update(tuple(at.g), at.before.model, tuple(at.theta))
    moves, changes = jnp.stack(learned.diff_params_memory, axis=1), jnp.stack(learned.diff_updates_memory, axis=1)
    size = len(moves)

    def learn(age: int, inverse: jax.Array) -> jax.Array:
        place = (count + age) % size
        s, y, rho = moves[place], changes[place], learned.weights_memory[place]
        turn = jnp.eye(2) - rho * jnp.outer(s, y)
        return turn @ inverse @ turn.T + rho * jnp.outer(s, s)

    s, y = moves[(count - 1) % size], changes[(count - 1) % size]
    scale = jnp.where(count == 0, _first_scale(at), jnp.where(y @ y > 0, (s @ y) / (y @ y), 1))
    return _inverse(jax.lax.fori_loop(0, size, learn, scale * jnp.eye(2)))


_PAIR = r"s = \theta - \theta_{\text{last}}, \quad y = g - g_{\text{last}}"
_UPDATE = (
    r"B \gets \left(I - \tfrac{s y^\top}{y^\top s}\right) B \left(I - \tfrac{y s^\top}{y^\top s}\right)"
    r" + \tfrac{s s^\top}{y^\top s}"
)

BFGS = Optimizer(
    name="bfgs",
    title="BFGS",
    family="Using curvature",
    help="Builds up the inverse Hessian from the gradients that it has seen.",
    source="Nocedal and Wright (2006), algorithm 6.1, with optax's zoom line search",
    rule=equations(_PAIR, _UPDATE, r"d = -B g", *STEP_RULE),
    parts=model_parts(equations("B^{-1}"), lambda _: _scale_by_bfgs(), _bfgs_model, always_downhill=True),
    options=(STEP_SIZE, line_search_option(True)),
    build=lambda values: stepping_along(_scale_by_bfgs(), values, always_downhill=True),
    cost=trial_count,
    second_order=True,
    dense=True,
)

LBFGS = Optimizer(
    name="lbfgs",
    title="L-BFGS",
    family="Using curvature",
    help="BFGS that remembers only its last few steps.",
    source="Liu and Nocedal (1989), as optax.lbfgs",
    rule=equations(
        _PAIR,
        r"B = \tfrac{y^\top s}{y^\top y} I, \text{ then for the last } m \text{ pairs:}",
        _UPDATE,
        r"d = -B g",
        *STEP_RULE,
    ),
    parts=model_parts(
        equations("B^{-1}"), lambda values: _scale_by_lbfgs(values["memory"]), _lbfgs_model, always_downhill=True
    ),
    options=(
        Option(
            "memory",
            "Memory",
            10,
            "How many past steps it remembers.",
            kind="integer",
            symbol="m",
            range=(1, 20),
            limits=(1, _MAX_MEMORY),
            group="main",
            structural=True,
        ),
        STEP_SIZE,
        line_search_option(True),
    ),
    build=lambda values: stepping_along(_scale_by_lbfgs(values["memory"]), values, always_downhill=True),
    cost=trial_count,
    second_order=True,
)
