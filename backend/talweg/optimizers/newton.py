"""Newton's method."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jax.flatten_util import ravel_pytree

from talweg.core.options import Condition, Option, toggle
from talweg.optimizers.base import Equation, Optimizer, Params, Values, branch, equations
from talweg.optimizers.line_search import STEP_RULE, STEP_SIZE, length_along, line_search_option, stepping_along
from talweg.optimizers.parts import Part, StepRecord, as_vector, length_of

# A symmetric 2×2 matrix [[a, b], [b, c]].
Symmetric = tuple[jax.Array, jax.Array, jax.Array]


def taylor_2x2(function: Any, point: Params) -> tuple[jax.Array, Params, Symmetric]:
    """The value, gradient and Hessian of a function of a pair of scalars, in one pass."""

    def slope(point: Params) -> tuple[Params, tuple[jax.Array, Params]]:
        value, gradient = jax.value_and_grad(function)(point)
        return gradient, (value, gradient)

    ((a, b), (_, c)), (value, gradient) = jax.jacfwd(slope, has_aux=True)(point)
    return value, gradient, (a, b, c)


def hessian_2x2(function: Any, point: Params) -> Symmetric:
    return taylor_2x2(function, point)[2]


def absolute_2x2(matrix: Symmetric) -> Symmetric:
    """The matrix with each eigenvalue made positive: (H² + |det H| I) / (|λ₁| + |λ₂|)."""
    a, b, c = matrix
    determinant = jnp.abs(a * c - b * b)
    total = jnp.sqrt(a * a + 2 * b * b + c * c + 2 * determinant)
    total = jnp.where(total > 0, total, 1)
    return (a * a + b * b + determinant) / total, b * (a + c) / total, (b * b + c * c + determinant) / total


def solve_2x2(matrix: Symmetric, vector: Params, singular: float = 0) -> Params:
    """Cramer's rule. Where the matrix is singular, each entry is `singular`."""
    (a, b, c), (u, v) = matrix, vector
    determinant = a * c - b * b
    regular = jnp.abs(determinant) > 1e-14 * (jnp.abs(a * c) + b * b)
    return tuple(jnp.where(regular, top / determinant, singular) for top in (c * u - b * v, a * v - b * u))


def to_flat_point(model: Symmetric, gradient: jax.Array) -> jax.Array:
    """−M⁻¹g, which is NaN if M is singular: the model then has no flat point, or a line of them."""
    return -jnp.asarray(solve_2x2(model, gradient, singular=jnp.nan))


def _model_2x2(values: Values, params: Params, value_fn: Any) -> Symmetric:
    hessian = hessian_2x2(value_fn, params)
    a, b, c = branch(values["saddle_free"], lambda: absolute_2x2(hessian), lambda: hessian)
    return a + values["damping"], b, c + values["damping"]


def _newton_direction(values: Values, gradient: Params, params: Params, value_fn: Any) -> Params:
    if isinstance(params, tuple) and [jnp.shape(leaf) for leaf in params] == [(), ()]:
        return solve_2x2(_model_2x2(values, params, value_fn), gradient)
    flat, unflatten = ravel_pytree(params)
    curvature, axes = jnp.linalg.eigh(jax.hessian(lambda point: value_fn(unflatten(point)))(flat))
    curvature = jnp.where(values["saddle_free"] != 0, jnp.abs(curvature), curvature) + values["damping"]
    # A network's Hessian is nearly always singular, so it steps only along the axes that curve.
    curved = jnp.abs(curvature) > 100 * jnp.finfo(flat.dtype).eps * jnp.max(jnp.abs(curvature))
    return unflatten(axes @ jnp.where(curved, axes.T @ ravel_pytree(gradient)[0] / curvature, 0))


def _scale_by_newton(values: Values) -> optax.GradientTransformation:
    def update(gradient: Params, state: Any, params: Params, *, value_fn: Any) -> tuple[Params, Any]:
        return _newton_direction(values, gradient, params, value_fn), state

    return optax.GradientTransformationExtraArgs(optax.init_empty_state, update)


def model_parts(
    names: tuple[Equation, ...],
    scale_by: Callable[[Values], optax.GradientTransformation],
    model_2x2: Callable[[StepRecord], Symmetric],
    always_downhill: bool,
) -> tuple[Part, ...]:
    """The parts of a step of `stepping_along`, toward the flat point of a model. `names` say what its Hessian is."""

    def solved(at: StepRecord) -> jax.Array:
        """−M⁻¹g, as the rule finds it."""
        update = optax.with_extra_args_support(scale_by(at.values)).update
        return -as_vector(update(at.shaped(at.g), at.before.model, at.shaped(at.theta), value_fn=at.value_fn)[0])

    def model(at: StepRecord) -> Any:
        """A surface's as [a, b, c], and a curve's as a number. A larger one is not written out."""
        if at.on_surface:
            return model_2x2(at)
        return -at.g / solved(at) if at.g.size == 1 else jnp.nan

    def direction(at: StepRecord) -> jax.Array:
        newton = -jnp.asarray(solve_2x2(model(at), at.g)) if at.on_surface else solved(at)
        slope, guarded = -jnp.sum(newton * at.g), (at.values["line_search"] != 0) | always_downhill
        uphill = ~((slope > 0) & (slope < jnp.inf)) & jnp.any(newton != 0) & guarded
        return jnp.where(uphill, -at.g * jnp.minimum(1, 1 / length_of(at.g)), newton)

    def share(at: StepRecord) -> jax.Array:
        found = length_along(at, at.lr * direction(at))
        return jnp.where(at.values["line_search"] != 0, found, at.after.trials > 0)

    def term(name: str, tex: str, searching: bool) -> Part:
        when = Condition("line_search", (searching,))
        return Part(name, "term", lambda at: share(at) * at.lr * direction(at), tex, tone="model", when=when)

    return (
        *(
            Part("model", "model", model, f"M = {name.tex}", title="model", tone="model", when=name.when)
            for name in names
        ),
        Part(
            "flat",
            "value",
            lambda at: to_flat_point(model(at), at.g) if at.on_surface else solved(at),
            r"\text{to its flat point: } {-M^{-1} g}",
            tone="model",
        ),
        Part("d", "value", direction, r"\text{direction } d", tone="model"),
        Part("share", "value", share, r"\text{line search: } \alpha", when=Condition("line_search", (True,))),
        term("searched", r"+\alpha\eta d", True),
        term("full", r"+\eta d", False),
    )


_PLAIN, _SADDLE_FREE = Condition("saddle_free", (False,)), Condition("saddle_free", (True,))

NEWTON = Optimizer(
    name="newton",
    title="Newton",
    aliases=("newton's method", "newton-raphson"),
    family="Using curvature",
    help="Jumps to the flat point of the local quadratic, be it a minimum or not.",
    source="Nocedal and Wright (2006), chapter 3; saddle-free from Dauphin et al. (2014)",
    rule=equations(
        Equation(r"d = -(H + \delta I)^{-1} g", _PLAIN),
        Equation(r"d = -(|H| + \delta I)^{-1} g", _SADDLE_FREE),
        *STEP_RULE,
    ),
    parts=model_parts(
        (Equation(r"H + \delta I", _PLAIN), Equation(r"|H| + \delta I", _SADDLE_FREE)),
        _scale_by_newton,
        lambda at: _model_2x2(at.values, tuple(at.theta), at.value_fn),
        always_downhill=False,
    ),
    options=(
        STEP_SIZE,
        Option(
            "damping",
            "Damping",
            0.0,
            "Added to the curvature: large values give gradient descent.",
            symbol=r"\delta",
            range=(1e-4, 1e3),
            scale="log",
            limits=(0, 1e12),
            group="main",
        ),
        toggle("saddle_free", "Saddle-free", False, "Treats downward curvature as upward, so saddles repel."),
        line_search_option(False),
    ),
    build=lambda values: stepping_along(_scale_by_newton(values), values, always_downhill=False),
    # A Hessian costs one gradient a column.
    cost=lambda values, state, size: state.trials + jnp.where(state.trials > 0, size, 0),
    # A network's loss is full of saddles, and far from quadratic over the length of a full step.
    network_defaults={"saddle_free": True, "line_search": True},
    second_order=True,
    exact_hessian=True,
    dense=True,
)
