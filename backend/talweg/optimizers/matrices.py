"""Rules that treat each weight matrix as a whole. An array of more axes is a matrix with a column for its last."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax

from talweg.core.options import Condition, Option, choice, count, toggle
from talweg.optimizers.adam import Moments
from talweg.optimizers.base import (
    Equation,
    Optimizer,
    Params,
    Values,
    as_arrays,
    beta1,
    beta2,
    bias_correction,
    epsilon,
    equations,
    memory_decay,
    rate,
    weight_decay,
)
from talweg.optimizers.gradient import MOMENTUM_OPTION

_FAMILY = "For weight matrices"
_NEWTON_SCHULZ_STEPS, _NEWTON_SCHULZ_COEFFICIENTS = 5, (3.4445, -4.7750, 2.0315)
# For Muon's biases and gains.
_BETA1, _BETA2, _EPSILON = 0.9, 0.999, 1e-8


def _array_by_array(
    begin: Callable[[Values, jax.Array], Any], advance: Callable[..., tuple[jax.Array, Any]], values: Values
) -> optax.GradientTransformation:
    """From `begin(values, weights)` -> state, and `advance(values, gradient, state, weights)` -> (step, state)."""

    def update(gradient: Params, states: list[Any], params: Params) -> tuple[Params, list[Any]]:
        (slopes, rejoin), weights = as_arrays(values, gradient), as_arrays(values, params)[0]
        steps, after = zip(*map(partial(advance, values), slopes, states, weights), strict=True)
        return rejoin(steps), list(after)

    return optax.GradientTransformation(lambda params: [begin(values, w) for w in as_arrays(values, params)[0]], update)


def _orthogonalised(matrix: jax.Array) -> jax.Array:
    """Roughly U Vᵀ, for the matrix U Σ Vᵀ."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    a, b, c = _NEWTON_SCHULZ_COEFFICIENTS

    def iterate(_: int, x: jax.Array) -> jax.Array:
        gram = x @ x.T
        return a * x + (b * gram + c * gram @ gram) @ x

    return jax.lax.fori_loop(0, _NEWTON_SCHULZ_STEPS, iterate, matrix / (jnp.linalg.norm(matrix) + _EPSILON))


def _muon_begin(values: Values, weights: jax.Array) -> Moments:
    return Moments(jnp.zeros_like(weights), None if weights.ndim == 2 else jnp.zeros_like(weights))


def _muon_step(values: Values, g: jax.Array, state: Moments, weights: jax.Array) -> tuple[jax.Array, Moments]:
    t = values["t"]
    beta, is_corrected = (values["momentum"], values["bias_correction"]) if g.ndim == 2 else (_BETA1, True)
    now, later = (jnp.where(is_corrected, bias_correction(beta, step), 1) for step in (t, t + 1))
    m = beta * state.mu + (1 - beta) * g
    nesterov = beta * m / later + (1 - beta) * g / now
    if g.ndim == 2:
        direction = max(1, g.shape[1] / g.shape[0]) ** 0.5 * _orthogonalised(nesterov)
        return -values["lr"] * (direction + values["weight_decay"] * weights), Moments(m, None)
    s = _BETA2 * state.nu + (1 - _BETA2) * g**2
    return -values["lr"] * nesterov / (jnp.sqrt(s / bias_correction(_BETA2, t)) + _EPSILON), Moments(m, s)


def _grams(g: jax.Array) -> list[jax.Array]:
    """One for each axis: G Gᵀ and Gᵀ G, or g gᵀ."""
    return [g @ g.T, g.T @ g] if g.ndim == 2 else [jnp.outer(g, g)]


def _times(sides: list[jax.Array], g: jax.Array) -> jax.Array:
    """Aᵀ G B, with a matrix for each axis, or G itself with none."""
    if not sides:
        return g
    return sides[0].T @ g @ sides[1] if g.ndim == 2 else g @ sides[0]


def _identities(weights: jax.Array) -> list[jax.Array]:
    return [jnp.eye(side, dtype=weights.dtype) for side in weights.shape]


def _is_due(values: Values) -> jax.Array:
    return (values["t"] - 1) % values["interval"] == 0


class ShampooState(NamedTuple):
    grams: list[jax.Array]
    roots: list[jax.Array]
    squares: jax.Array
    velocity: jax.Array


def _shampoo_begin(values: Values, weights: jax.Array) -> ShampooState:
    zeros = jnp.zeros_like(weights)
    return ShampooState([values["eps"] * each for each in _identities(weights)], _identities(weights), zeros, zeros)


def _inverse_root(gram: jax.Array, degree: int, eps: Any) -> jax.Array:
    sizes, axes = jnp.linalg.eigh(gram)
    return axes * (jnp.maximum(sizes, 0) + eps * jnp.maximum(sizes[-1], 1e-6)) ** (-1 / degree) @ axes.T


def _shampoo_step(values: Values, g: jax.Array, state: ShampooState, _: jax.Array) -> tuple[jax.Array, ShampooState]:
    grams, squares = optax.tree.add(state.grams, _grams(g)), state.squares + g**2
    roots = jax.lax.cond(
        _is_due(values), lambda: [_inverse_root(each, 2 * g.ndim, values["eps"]) for each in grams], lambda: state.roots
    )
    direction = _times(roots, g)
    donor = jnp.where(values["graft"] == _GRAFT.number("sgd"), g, g / (jnp.sqrt(squares) + 1e-10))
    grafted = optax.tree.norm(donor) / (optax.tree.norm(direction) + 1e-16)
    velocity = values["momentum"] * state.velocity + jnp.where(values["graft"] != 0, grafted, 1) * direction
    return -values["lr"] * velocity, ShampooState(grams, roots, squares, velocity)


class SoapState(NamedTuple):
    # For a vector both are empty, which leaves Adam.
    grams: list[jax.Array]
    bases: list[jax.Array]
    # The mean gradient in the weights' own axes, and the mean square in those of the bases.
    mu: jax.Array
    nu: jax.Array


def _soap_begin(values: Values, weights: jax.Array) -> SoapState:
    bases, zeros = _identities(weights) if weights.ndim == 2 else [], jnp.zeros_like(weights)
    return SoapState(optax.tree.zeros_like(bases), bases, zeros, zeros)


def _turned(state: SoapState) -> SoapState:
    """After one round of power iteration. The axes are first put in order, and take their mean squares with them."""
    bases, nu = [], state.nu
    for axis, (gram, basis) in enumerate(zip(state.grams, state.bases, strict=True)):
        pulled = gram @ basis
        order = jnp.argsort(-jnp.sum(basis * pulled, axis=0))
        bases.append(jnp.linalg.qr(pulled[:, order])[0])
        nu = jnp.take(nu, order, axis, mode="clip")
    return state._replace(bases=bases, nu=nu)


def _soap_step(values: Values, g: jax.Array, state: SoapState, weights: jax.Array) -> tuple[jax.Array, SoapState]:
    grams = optax.tree.update_moment(_grams(g), state.grams, values["beta2"], 1) if state.grams else []

    def first() -> tuple[jax.Array, SoapState]:
        return jnp.zeros_like(g), state._replace(grams=grams, bases=[jnp.linalg.eigh(m)[1][:, ::-1] for m in grams])

    def later() -> tuple[jax.Array, SoapState]:
        mu = optax.tree.update_moment(g, state.mu, values["beta1"], 1)
        nu = optax.tree.update_moment(_times(state.bases, g), state.nu, values["beta2"], 2)
        c1, c2 = (bias_correction(values[beta], values["t"] - 1) for beta in ("beta1", "beta2"))
        direction = _times([basis.T for basis in state.bases], _times(state.bases, mu) / (jnp.sqrt(nu) + values["eps"]))
        step = -values["lr"] * jnp.sqrt(c2) / c1 * direction
        after = jax.lax.cond(_is_due(values), _turned, lambda same: same, SoapState(grams, state.bases, mu, nu))
        return step - values["lr"] * values["weight_decay"] * (weights + step), after

    return jax.lax.cond(values["t"] == 1, first, later)


def _interval(default: int, help: str) -> Option:
    return replace(count("interval", "Interval", default, help, 1, 1000), symbol="k")


_GRAFT = choice("graft", "Graft", ("none", "sgd", "adagrad"), "Gives each matrix's step the length of this rule's.")

MUON = Optimizer(
    name="muon",
    title="Muon",
    family=_FAMILY,
    help="Makes each layer's momentum orthogonal, so that it learns in every direction at one pace.",
    source="Jordan et al. (2024), as optax.contrib.muon, or as torch.optim.Muon without the bias correction; "
    "biases and gains follow optax's NAdam at the same rate, with no decay",
    rule=equations(
        r"M \gets \mu M + (1 - \mu)\, G",
        Equation(
            r"U \Sigma V^\top = \mu \frac{M}{1 - \mu^{t+1}} + (1 - \mu) \frac{G}{1 - \mu^t}",
            Condition("bias_correction", (True,)),
        ),
        Equation(r"U \Sigma V^\top = \mu M + (1 - \mu)\, G", Condition("bias_correction", (False,))),
        r"W \gets (1 - \eta \lambda)\, W - \eta \sqrt{\max(1, n_{\text{out}} / n_{\text{in}})}\; U V^\top"
        r" \quad \text{(five Newton–Schulz steps)}",
    ),
    options=(
        rate(0.02),
        memory_decay("momentum", "Momentum", 0.95, r"\mu", "Memory of the gradient.", "main"),
        toggle("bias_correction", "Bias correction", True, "Makes up for a momentum that starts at zero."),
        weight_decay(group=""),
    ),
    build=partial(_array_by_array, _muon_begin, _muon_step),
    decoupled_decay=True,
    needs_matrices=True,
)

SHAMPOO = Optimizer(
    name="shampoo",
    title="Shampoo",
    family=_FAMILY,
    help="AdaGrad for a matrix: divides by past gradients along its rows and its columns.",
    source="Gupta, Koren and Singer (2018), with momentum and grafting as in Anil et al.'s distributed_shampoo; "
    "a vector has one factor, to the power −1/2",
    rule=equations(
        r"L \gets L + G G^\top, \quad R \gets R + G^\top G",
        r"D = L^{-1/4}\, G\, R^{-1/4} \quad \text{(new roots every } k \text{ steps)}",
        Equation(r"D \gets D\, \|G\| / \|D\|", Condition("graft", ("sgd",))),
        Equation(r"D \gets D\, \|G / \sqrt{\textstyle\sum G^2}\| / \|D\|", Condition("graft", ("adagrad",))),
        r"V \gets \mu V + D, \quad W \gets W - \eta\, V",
    ),
    options=(
        rate(0.03),
        MOMENTUM_OPTION,
        _GRAFT,
        _interval(1, "Steps from one computing of the roots to the next. Old roots need a graft to stay stable."),
        replace(epsilon(1e-6), help="This share of a factor's largest eigenvalue is added to each."),
    ),
    build=partial(_array_by_array, _shampoo_begin, _shampoo_step),
    needs_matrices=True,
    factorises=True,
)

SOAP = Optimizer(
    name="soap",
    title="SOAP",
    family=_FAMILY,
    help="Adam, in the axes that Shampoo finds for each matrix. Its first step only finds them.",
    source="Vyas et al. (2025), as their soap.py, with no weight decay unless asked; vectors follow Adam",
    rule=equations(
        r"M \gets \beta_1 M + (1 - \beta_1)\, G",
        r"S \gets \beta_2 S + (1 - \beta_2)\, (U^\top G V)^2",
        r"D = \frac{\sqrt{1 - \beta_2^{t-1}}}{1 - \beta_1^{t-1}}\; U\, \frac{U^\top M V}{\sqrt S + \epsilon}\, V^\top",
        r"W \gets (1 - \eta\lambda)(W - \eta\, D)",
        r"L \gets \beta_2 L + (1 - \beta_2)\, G G^\top, \quad R \text{ from } G^\top G",
        r"\text{every } k \text{ steps: } U \gets \operatorname{QR}(L U), \quad V \gets \operatorname{QR}(R V)",
    ),
    options=(
        rate(0.01),
        beta1(0.95),
        beta2(0.95),
        _interval(10, "Steps from one turn of the axes to the next."),
        epsilon(),
        weight_decay(group=""),
    ),
    build=partial(_array_by_array, _soap_begin, _soap_step),
    decoupled_decay=True,
    needs_matrices=True,
    factorises=True,
)
