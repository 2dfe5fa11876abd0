"""Sharpness-aware minimisation."""

import jax
import jax.numpy as jnp
import optax

from talweg.core.options import Option
from talweg.optimizers.base import Optimizer, Params, Values, equations, rate
from talweg.optimizers.gradient import MOMENTUM, MOMENTUM_OPTION
from talweg.optimizers.parts import Part, StepRecord


def _to_worst_neighbour(values: Values, gradient: Params) -> Params:
    length = optax.tree.norm(gradient)
    return optax.tree.scale(jnp.where(length > 0, values["radius"] / length, 0), gradient)


def _worst_neighbour(at: StepRecord) -> jax.Array:
    slope = jax.grad(at.loss)(at.theta) - at.values["weight_decay"] * at.theta
    return at.theta + _to_worst_neighbour(at.values, slope)


SAM = Optimizer(
    name="sam",
    title="SAM",
    aliases=("sharpness-aware minimization",),
    family="More",
    help="Momentum that reads the slope at the worst point nearby, so it prefers flat minima.",
    source="Foret et al. (2021), on torch.optim.SGD's momentum",
    rule=equations(
        r"v \gets \mu v + \nabla f\left(\theta + \rho\, \frac{g}{\|g\|}\right)", r"\theta \gets \theta - \eta\, v"
    ),
    parts=(
        Part(
            "worst",
            "point",
            _worst_neighbour,
            r"g \text{ is taken at } \theta + \rho\, \nabla f / \|\nabla f\|",
            title="worst nearby",
            tone="other",
        ),
        *MOMENTUM.parts,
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
    build=MOMENTUM.build,
    ascent=_to_worst_neighbour,
    cost=lambda values, state, size: 2,
    rate_like="momentum",
)
