"""Recent rules from optax, guarded where its defaults would mislead."""

from dataclasses import replace
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax.flatten_util import ravel_pytree

from talweg.core.options import Option
from talweg.core.tracing import xp
from talweg.optimizers.adam import ADAM_SCALE, S_HAT, root_mean_square
from talweg.optimizers.base import (
    Answer,
    Optimizer,
    Params,
    Projection,
    Values,
    beta1,
    beta2,
    bias_correction,
    branch,
    epsilon,
    equations,
    optax_rounding,
    rate,
    weight_decay,
)
from talweg.optimizers.parts import (
    DECOUPLED_DECAY,
    Part,
    StepRecord,
    as_vector,
    axis_scale,
    carried,
    decay_pull,
    downhill,
    mean_gradient,
    mean_square,
)

_DECAY = weight_decay(group="")
# Up to this many parameters Sophia gets the exact diagonal; past it, Hutchinson's estimate.
_EXACT_DIAGONAL_SIZE = 2


def _prodigy(values: Values) -> optax.GradientTransformation:
    betas = values["beta1"], values["beta2"]
    prodigy = partial(optax.contrib.prodigy, betas=betas, eps=values["eps"], weight_decay=values["weight_decay"])

    def update(gradient: Params, state: Any, params: Params = None) -> tuple[Params, Any]:
        first, second = (optax_rounding(beta, (state.count + 1).astype(state.estim_lr.dtype)) for beta in betas)
        step, after = prodigy(values["lr"] * first / second**0.5).update(gradient, state, params)
        # Until it has seen a gradient, its distance estimate is 0/0.
        undefined = jnp.isnan(after.estim_lr) & (optax.tree.norm(gradient, squared=True) < jnp.inf)
        return optax.tree.where(undefined, (optax.tree.zeros_like(step), state), (step, after))

    return optax.GradientTransformation(prodigy().init, update)


def _schedule_free(values: Values) -> optax.GradientTransformation:
    rounding = optax_rounding(values["beta2"], values["t"]) ** 0.5
    adamw_without_momentum = optax.chain(
        optax.scale_by_rms(values["beta2"], values["eps"] / rounding, eps_in_sqrt=False, bias_correction=True),
        optax.scale(1 / rounding),
        optax.add_decayed_weights(values["weight_decay"]),
        optax.scale(-values["lr"]),
    )
    return optax.contrib.schedule_free(adamw_without_momentum, values["lr"], values["beta1"])


def _schedule_free_average(values: Values, state: Any, y: Params) -> Params:
    # optax.contrib.schedule_free_eval_params, arranged to be exact at the start, where y = z.
    return jax.tree.map(lambda y, z: z + (y - z) / values["beta1"], y, state.z)


def _schedule_free_projected(values: Values, state: Any, y: Params, project: Projection) -> tuple[Any, Params]:
    """Projects z. The average and y are means of past z, so they then meet any convex constraint too."""
    z = project(state.z)
    weight_in_y = 1 - values["beta1"] * (1 - _averaging_weight(state))
    return state._replace(z=z), optax.tree.add_scale(y, weight_in_y, optax.tree.sub(z, state.z))


def _hessian_diagonal(
    gradient: Params, state: Any, params: Params, *, value_fn: Any, draw: Params, **_: Any
) -> tuple[Params, Any]:
    flat, unflatten = ravel_pytree(params)

    def exact() -> Params:
        hessian = jax.jacfwd(jax.grad(lambda point: value_fn(unflatten(point))))(flat)
        return unflatten(jnp.where(jnp.eye(flat.size, dtype=bool), hessian, 0).sum(axis=0))

    def estimated() -> Params:
        signs = jax.tree.map(jnp.sign, draw)
        return optax.tree.mul(signs, jax.jvp(jax.grad(value_fn), (params,), (signs,))[1])

    return branch(xp.less_equal(flat.size, _EXACT_DIAGONAL_SIZE), exact, estimated), state


def _sophia(values: Values) -> optax.GradientTransformation:
    rounding = optax_rounding(values["beta1"], values["t"])
    return optax.contrib.sophia(
        values["lr"],
        values["beta1"],
        values["beta2"],
        values["eps"] / rounding,
        values["weight_decay"],
        gamma=values["gamma"] / rounding,
        update_interval=1,
        hessian_diagonal_fn=optax.GradientTransformationExtraArgs(optax.init_empty_state, _hessian_diagonal),
    )


def _lion_blend(at: StepRecord) -> jax.Array:
    return at.values["beta1"] * at.old("mu") + (1 - at.values["beta1"]) * at.g


def _averaging_weight(state: Any) -> jax.Array:
    """The weight of the newest z in the average."""
    return jnp.where(state.weight_sum > 0, state.max_lr**2 / state.weight_sum, 0)


def _schedule_free_scale(at: StepRecord) -> jax.Array:
    return at.lr / as_vector(root_mean_square(at.values, at.after, None))


def _lead_of_z(at: StepRecord) -> jax.Array:
    return (as_vector(at.before.z) - at.theta) / at.values["beta1"]


def _prodigy_rate(at: StepRecord) -> jax.Array:
    t = at.after.count
    return at.lr * at.before.estim_lr * jnp.sqrt(1 - at.values["beta2"] ** t) / (1 - at.values["beta1"] ** t)


def _prodigy_scale(at: StepRecord) -> jax.Array:
    return _prodigy_rate(at) / (jnp.sqrt(at.new("exp_avg_sq")) + at.after.estim_lr * at.values["eps"])


def _sophia_m_hat(at: StepRecord) -> jax.Array:
    return at.new("mu") / bias_correction(at.values["beta1"], at.values["t"])


def _sophia_ratio(at: StepRecord) -> jax.Array:
    return _sophia_m_hat(at) / jnp.maximum(at.values["gamma"] * at.old("nu"), at.values["eps"])


LION = Optimizer(
    name="lion",
    title="Lion",
    family="More",
    help="Moves every axis by the same amount, in the direction of its momentum.",
    source="Chen et al. (2023), as optax.lion, with no weight decay unless asked",
    rule=equations(
        r"\theta \gets \theta - \eta\, (\operatorname{sign}(\beta_1 m + (1 - \beta_1)\, g) + \lambda \theta)",
        r"m \gets \beta_2 m + (1 - \beta_2)\, g",
    ),
    parts=(
        Part("last_m", "value", lambda at: at.old("mu"), tone="velocity"),
        Part("c", "value", _lion_blend, "c", "<beta1> <last_m> + (1 - <beta1>) <g>", tone="velocity"),
        carried(r"-\eta \operatorname{sign} c", lambda at: -at.lr * jnp.sign(_lion_blend(at))),
        DECOUPLED_DECAY,
    ),
    options=(
        rate(0.003),
        beta1(),
        replace(beta2(0.99, "Memory of the gradient."), label="Long memory"),
        _DECAY,
    ),
    build=lambda values: optax.lion(
        values["lr"], values["beta1"], values["beta2"], weight_decay=values["weight_decay"]
    ),
    decoupled_decay=True,
    divisor=lambda values, state, params: jax.tree.map(jnp.abs, optax.tree.get(state, "mu")),
)

SCHEDULE_FREE = Optimizer(
    name="schedule_free",
    title="Schedule-free AdamW",
    family="Adam's relatives",
    help="Averages its own iterates in place of decaying the rate. The path is that average.",
    source="Defazio et al. (2024), as optax.contrib.schedule_free_adamw",
    rule=equations(
        r"y = (1 - \beta_1)\, z + \beta_1 \theta, \quad g = \nabla f(y)",
        r"s \gets \beta_2 s + (1 - \beta_2)\, g^2",
        r"z \gets z - \eta \left(\frac{g}{\sqrt{s / (1 - \beta_2^t)} + \epsilon} + \lambda y\right)",
        r"\theta \gets \theta + \frac{\eta_{\max}^2}{\sum \eta_{\max}^2}\, (z - \theta)",
    ),
    parts=(
        Part("y", "point", lambda at: at.theta, r"g \text{ is taken at } y", title="look-ahead", tone="other"),
        *mean_square("nu", "beta2"),
        S_HAT,
        axis_scale(ADAM_SCALE, _schedule_free_scale),
        Part("lead", "value", _lead_of_z, r"z - \theta", tone="velocity"),
        Part("c", "value", lambda at: _averaging_weight(at.after), r"c = \eta_{\max}^2 / \textstyle\sum \eta_{\max}^2"),
        carried(r"+c\,(z - \theta)", lambda at: _averaging_weight(at.after) * _lead_of_z(at)),
        downhill(r"-c\, \tilde\eta\, g", lambda at: -_averaging_weight(at.after) * _schedule_free_scale(at) * at.g),
        decay_pull(r"-c\, \eta\lambda y", lambda at: _averaging_weight(at.after) * DECOUPLED_DECAY.value(at)),
    ),
    # optax recovers the average by dividing by beta1.
    options=(
        rate(0.03),
        replace(beta1(), range=(0.01, 0.999), limits=(0.01, 0.999999)),
        beta2(),
        epsilon(),
        _DECAY,
    ),
    build=_schedule_free,
    answer=Answer(_schedule_free_average, _schedule_free_projected),
    decoupled_decay=True,
    divisor=root_mean_square,
)

PRODIGY = Optimizer(
    name="prodigy",
    title="Prodigy",
    family="Adam's relatives",
    help="Adam that finds its own rate by estimating the distance to the minimum.",
    source="Mishchenko and Defazio (2024), as optax.contrib.prodigy",
    rule=equations(
        r"m \gets \beta_1 m + (1 - \beta_1)\, d\, g",
        r"s \gets \beta_2 s + (1 - \beta_2)\, d^2 g^2",
        r"\theta \gets \theta - \eta\, d\, \frac{\sqrt{1 - \beta_2^t}}{1 - \beta_1^t}"
        r"\left(\frac{m}{\sqrt{s} + d \epsilon} + \lambda \theta\right)",
        r"d \gets \max\left(d, \frac{\sum_i w_i\, g_i \cdot (\theta_0 - \theta_i)}{\|\sum_i w_i\, g_i\|_1}\right)",
    ),
    parts=(
        Part("d", "value", lambda at: at.before.estim_lr, "d"),
        Part("m", "value", lambda at: at.new("exp_avg"), "m", tone="velocity"),
        Part("s", "value", lambda at: at.new("exp_avg_sq"), "s", tone="scale"),
        Part("rate", "value", _prodigy_rate, r"\hat\eta = \eta\, d \sqrt{1 - \beta_2^t} / (1 - \beta_1^t)"),
        axis_scale(r"\hat\eta / (\sqrt{s} + d\epsilon)", _prodigy_scale),
        carried(r"-\tilde\eta\, m", lambda at: -_prodigy_scale(at) * at.new("exp_avg")),
        decay_pull(r"-\hat\eta\lambda\theta", lambda at: -_prodigy_rate(at) * at.values["weight_decay"] * at.theta),
    ),
    options=(
        rate(1.0, "Rate factor", "Multiplies the rate that it finds."),
        beta1(),
        beta2(),
        epsilon(),
        _DECAY,
    ),
    build=_prodigy,
    decoupled_decay=True,
    divisor=lambda values, state, params: jax.tree.map(
        lambda s: jnp.sqrt(s) / state.estim_lr + values["eps"], state.exp_avg_sq
    ),
)

SOPHIA = Optimizer(
    name="sophia",
    title="Sophia",
    family="More",
    help="Divides momentum by the curvature along each axis, and clips the result.",
    source="Liu et al. (2024), as optax.contrib.sophia, with the curvature read at every step",
    rule=equations(
        r"m \gets \beta_1 m + (1 - \beta_1)\, g",
        r"\theta \gets \theta - \eta \left(\operatorname{clip}_{\pm 1}"
        r" \frac{m / (1 - \beta_1^t)}{\max(\gamma h, \epsilon)} + \lambda \theta\right)",
        r"h \gets \beta_2 h + (1 - \beta_2) \operatorname{diag} H",
    ),
    parts=(
        *mean_gradient("mu"),
        Part("m_hat", "value", _sophia_m_hat, r"\hat m = m / (1 - \beta_1^t)", tone="velocity"),
        Part("curvature", "value", lambda at: at.old("nu"), "h", tone="scale"),
        Part("ratio", "value", _sophia_ratio, r"r = \hat m / \max(\gamma h, \epsilon)"),
        carried(r"-\eta \operatorname{clip}_{\pm 1} r", lambda at: -at.lr * jnp.clip(_sophia_ratio(at), -1, 1)),
        DECOUPLED_DECAY,
    ),
    options=(
        rate(0.01),
        beta1(0.965),
        beta2(0.99, "Memory of the curvature."),
        Option(
            "gamma",
            "Curvature weight",
            0.01,
            "Larger values clip fewer steps.",
            symbol=r"\gamma",
            range=(1e-4, 10),
            scale="log",
            limits=(0, 1e6),
        ),
        epsilon(),
        _DECAY,
    ),
    build=_sophia,
    cost=lambda values, state, size: 1 + xp.where(xp.less_equal(size, _EXACT_DIAGONAL_SIZE), size, 1).astype(np.int32),
    decoupled_decay=True,
    divisor=lambda values, state, params: jax.tree.map(
        lambda h: jnp.maximum(values["gamma"] * h, values["eps"]), optax.tree.get(state, "nu")
    ),
    random=True,
)
