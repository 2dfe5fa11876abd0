"""Rules that are made for networks: one needs weight matrices, the other batches."""

import jax
import jax.numpy as jnp
import optax

from talweg.core.options import Condition, Option, toggle
from talweg.optimizers.adam import Moments
from talweg.optimizers.base import (
    Equation,
    Optimizer,
    Params,
    Values,
    bias_correction,
    equations,
    memory_decay,
    rate,
    weight_decay,
)
from talweg.optimizers.gradient import MOMENTUM_OPTION

_NEWTON_SCHULZ_STEPS, _NEWTON_SCHULZ_COEFFICIENTS = 5, (3.4445, -4.7750, 2.0315)
# For Muon's biases and gains.
_BETA1, _BETA2, _EPSILON = 0.9, 0.999, 1e-8


def _orthogonalised(matrix: jax.Array) -> jax.Array:
    """Roughly U Vᵀ, for the matrix U Σ Vᵀ."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalised(matrix.T).T
    a, b, c = _NEWTON_SCHULZ_COEFFICIENTS

    def iterate(_: int, x: jax.Array) -> jax.Array:
        gram = x @ x.T
        return a * x + (b * gram + c * gram @ gram) @ x

    return jax.lax.fori_loop(0, _NEWTON_SCHULZ_STEPS, iterate, matrix / (jnp.linalg.norm(matrix) + _EPSILON))


def _muon(values: Values) -> optax.GradientTransformation:
    # The weights are one flat vector, and `layout` cuts it into layers.
    layout, t = values["layout"], values["t"]
    in_matrix = layout.is_connection() > 0
    beta = jnp.where(in_matrix, values["momentum"], _BETA1)

    def correction(t: jax.Array) -> jax.Array:
        of_matrix = jnp.where(values["bias_correction"], bias_correction(values["momentum"], t), 1)
        return jnp.where(in_matrix, of_matrix, bias_correction(_BETA1, t))

    def update(gradient: jax.Array, state: Moments, params: jax.Array) -> tuple[jax.Array, Moments]:
        m, s = beta * state.mu + (1 - beta) * gradient, _BETA2 * state.nu + (1 - _BETA2) * gradient**2
        nesterov = beta * m / correction(t + 1) + (1 - beta) * gradient / correction(t)
        layers = layout.split(
            jnp.where(in_matrix, nesterov, nesterov / (jnp.sqrt(s / bias_correction(_BETA2, t)) + _EPSILON))
        )
        for layer in layers:
            inputs, outputs = layer["weight"].shape
            layer["weight"] = max(1, outputs / inputs) ** 0.5 * _orthogonalised(layer["weight"])
        return -values["lr"] * (layout.join(layers) + values["weight_decay"] * in_matrix * params), Moments(m, s)

    return optax.GradientTransformation(lambda params: Moments(jnp.zeros_like(params), jnp.zeros_like(params)), update)


def _to_worst_neighbour(values: Values, gradient: Params) -> Params:
    length = optax.tree.norm(gradient)
    return optax.tree.scale(jnp.where(length > 0, values["radius"] / length, 0), gradient)


MUON = Optimizer(
    name="muon",
    title="Muon",
    family="More",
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
    build=_muon,
    decoupled_decay=True,
    needs_matrices=True,
)

SAM = Optimizer(
    name="sam",
    title="SAM",
    family="More",
    help="Momentum that reads the slope at the worst point nearby, so it prefers flat minima.",
    source="Foret et al. (2021), on torch.optim.SGD's momentum",
    rule=equations(
        r"v \gets \mu v + \nabla f\left(\theta + \rho\, \frac{g}{\|g\|}\right)", r"\theta \gets \theta - \eta\, v"
    ),
    options=(
        rate(0.01),
        Option(
            "radius",
            "Radius",
            0.05,
            "How far it looks for a worse point.",
            symbol=r"\rho",
            range=(1e-3, 2),
            scale="log",
            limits=(0, 1e3),
            group="main",
        ),
        MOMENTUM_OPTION,
    ),
    build=lambda values: optax.sgd(values["lr"], values["momentum"]),
    ascent=_to_worst_neighbour,
    cost=lambda values, state, size: 2,
    network_only=True,
)
