"""Adam and its close relatives, each as PyTorch computes it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax

from talweg.core.options import Condition, toggle
from talweg.optimizers.base import (
    USUAL,
    Equation,
    Optimizer,
    Params,
    Values,
    beta1,
    beta2,
    bias_correction,
    branch,
    epsilon,
    equations,
    is_off,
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
    downhill,
    mean_gradient,
    mean_square,
)

# How fast NAdam's momentum rises to β₁, as in PyTorch.
_MOMENTUM_DECAY = 0.004


class Moments(NamedTuple):
    """Running averages of the gradient and of its square."""

    mu: Params
    nu: Params
    # For AMSGrad: the largest that `nu` has been.
    nu_max: Params = None


def _mean_square(values: Values, state: Any) -> Params:
    """The one whose root divides the step."""
    nu = optax.tree.get(state, "nu")
    return branch(values.get("amsgrad"), lambda: optax.tree.get(state, "nu_max"), lambda: nu)


def _from_moments(values: Values, direction: Callable[..., jax.Array]) -> optax.GradientTransformation:
    """Keeps the moments, and gives `direction(values, m, s)`. optax's own Adam and RAdam lose digits in float32."""

    def init(params: Params) -> Moments:
        zeros = optax.tree.zeros_like(params)
        return Moments(zeros, zeros, None if is_off(values.get("amsgrad")) else zeros)

    def update(gradient: Params, state: Moments, params: Params = None) -> tuple[Params, Moments]:
        mu = optax.tree.update_moment(gradient, state.mu, values["beta1"], 1)
        nu = optax.tree.update_moment(gradient, state.nu, values["beta2"], 2)
        state = Moments(mu, nu, None if state.nu_max is None else jax.tree.map(jnp.maximum, state.nu_max, nu))
        return jax.tree.map(partial(direction, values), mu, _mean_square(values, state)), state

    return optax.GradientTransformation(init, update)


def _correction(values: Values, beta: str) -> jax.Array:
    return bias_correction(values[beta], values["t"])


def _adam_corrections(values: Values) -> tuple[jax.Array, jax.Array]:
    one = jnp.ones_like(values["t"])
    return branch(
        values["bias_correction"],
        lambda: (_correction(values, "beta1"), _correction(values, "beta2")),
        lambda: (one, one),
    )


def _adam_direction(values: Values, m: jax.Array, s: jax.Array) -> jax.Array:
    first, second = _adam_corrections(values)
    return m / first / (jnp.sqrt(s / second) + values["eps"])


def root_mean_square(values: Values, state: Any, params: Params) -> Params:
    """Adam's divisor."""
    correction = _correction(values, "beta2")
    return jax.tree.map(lambda s: jnp.sqrt(s / correction) + values["eps"], _mean_square(values, state))


def _langevin(x: jax.Array) -> jax.Array:
    """coth x − 1/x, by its series. Exact to rounding below 0.1."""
    square = x * x
    return x * (1 / 3 - square * (1 / 45 - square * (2 / 945 - square * (1 / 4725 - square * 2 / 93555))))


def _rectifier(values: Values) -> tuple[jax.Array, jax.Array]:
    """RAdam's ρ and r."""
    t, limit, a = values["t"], 2 / (1 - values["beta2"]) - 1, -jnp.log1p(values["beta2"] - 1)
    # Early on, the paper's ρ is a small difference of two terms near 2/a. The series has those cancelled out.
    rho = jnp.where(a * t < 0.2, t + _langevin(a / 2) - t * _langevin(a * t / 2), limit - 2 * t / jnp.expm1(a * t))
    return rho, jnp.sqrt((rho - 4) * (rho - 2) * limit / ((limit - 4) * (limit - 2) * rho))


def _radam_direction(values: Values, m: Any, s: jax.Array) -> jax.Array:
    rho, rectifier = _rectifier(values)
    adaptive = rectifier * jnp.sqrt(_correction(values, "beta2")) / (jnp.sqrt(s) + values["eps"])
    return m / _correction(values, "beta1") * jnp.where(rho > 5, adaptive, 1)


class NAdamState(NamedTuple):
    mu: Params
    nu: Params
    momentum_product: jax.Array


def _momentum_schedule(values: Values) -> list[jax.Array]:
    """At this step and at the next."""
    return [values["beta1"] * (1 - 0.5 * 0.96 ** ((values["t"] + k) * _MOMENTUM_DECAY)) for k in (0, 1)]


def _nadam(values: Values) -> optax.GradientTransformation:
    # optax's NAdam lacks the momentum schedule of the paper and of PyTorch.
    def init(params: Params) -> NAdamState:
        zeros = optax.tree.zeros_like(params)
        return NAdamState(zeros, zeros, jnp.ones_like(values["t"]))

    def update(gradient: Params, state: NAdamState, params: Params = None) -> tuple[Params, NAdamState]:
        now, later = _momentum_schedule(values)
        product = state.momentum_product * now
        state = NAdamState(
            optax.tree.update_moment(gradient, state.mu, values["beta1"], 1),
            optax.tree.update_moment(gradient, state.nu, values["beta2"], 2),
            product,
        )

        def step(g: jax.Array, m: jax.Array, divisor: jax.Array) -> jax.Array:
            return -values["lr"] * ((1 - now) * g / (1 - product) + later * m / (1 - product * later)) / divisor

        return jax.tree.map(step, gradient, state.mu, root_mean_square(values, state, params)), state

    return optax.GradientTransformation(init, update)


_MOMENT_PARTS = (*mean_gradient("mu"), *mean_square("nu", "beta2"))
_CORRECTED, _UNCORRECTED = Condition("bias_correction", (True,)), Condition("bias_correction", (False,))
_WITH_AMSGRAD, _WITHOUT_AMSGRAD = Condition("amsgrad", (True,)), Condition("amsgrad", (False,))
ADAM_SCALE = r"\eta / (\sqrt{\hat s} + \epsilon)"
S_HAT = Part(
    "s_hat",
    "value",
    lambda at: at.new("nu") / _correction(at.values, "beta2"),
    r"\hat s = s / (1 - \beta_2^t)",
    tone="scale",
)


def _step_of_m_hat(tex: str, direction: Callable[..., jax.Array], c1: Callable[[Values], Any]) -> tuple[Part, ...]:
    """For a step of −η̃ m̂, where m̂ = m / c₁."""

    def per_m(at: StepRecord) -> jax.Array:
        return at.lr * direction(at.values, 1, as_vector(_mean_square(at.values, at.after)))

    return (
        Part("m_hat", "value", lambda at: at.new("mu") / c1(at.values), r"\hat m = m / c_1", tone="velocity"),
        axis_scale(tex, lambda at: per_m(at) * c1(at.values)),
        carried(
            r"-\tilde\eta\, \beta_1 m_{\text{last}} / c_1", lambda at: -per_m(at) * at.values["beta1"] * at.old("mu")
        ),
        downhill(r"-\tilde\eta\, (1 - \beta_1)\, g / c_1", lambda at: -per_m(at) * (1 - at.values["beta1"]) * at.g),
    )


def _correction_parts(index: int) -> tuple[Part, Part]:
    part = Part(
        f"c{index}", "value", lambda at: _adam_corrections(at.values)[index - 1], f"c_{index}", when=_UNCORRECTED
    )
    return part, replace(part, tex=rf"c_{index} = 1 - \beta_{index}^t", when=_CORRECTED)


def _adam_s_hat(at: StepRecord) -> jax.Array:
    return as_vector(_mean_square(at.values, at.after)) / _adam_corrections(at.values)[1]


def _nadam_scale(at: StepRecord) -> jax.Array:
    return at.lr / as_vector(root_mean_square(at.values, at.after, None))


def _nadam_weights(at: StepRecord) -> tuple[jax.Array, jax.Array]:
    """Of m and of g in the corrected average."""
    (now, later), product = _momentum_schedule(at.values), at.after.momentum_product
    return later / (1 - product * later), (1 - now) / (1 - product)


_ADAM_PARTS = (
    *_MOMENT_PARTS,
    Part("s_max", "value", lambda at: _mean_square(at.values, at.after), r"s_{\max}", tone="scale", when=_WITH_AMSGRAD),
    *_correction_parts(1),
    *_correction_parts(2),
    Part("s_hat", "value", _adam_s_hat, r"\hat s = s / c_2", tone="scale", when=_WITHOUT_AMSGRAD),
    Part("s_hat", "value", _adam_s_hat, r"\hat s = s_{\max} / c_2", tone="scale", when=_WITH_AMSGRAD),
    *_step_of_m_hat(ADAM_SCALE, _adam_direction, lambda values: _adam_corrections(values)[0]),
)
_RADAM_PARTS = (
    *_MOMENT_PARTS,
    Part("c1", "value", lambda at: _correction(at.values, "beta1"), r"c_1 = 1 - \beta_1^t"),
    Part("c2", "value", lambda at: _correction(at.values, "beta2"), r"c_2 = 1 - \beta_2^t"),
    Part("rho", "value", lambda at: _rectifier(at.values)[0], r"\rho_t"),
    Part("r", "value", lambda at: _rectifier(at.values)[1], "r"),
    *_step_of_m_hat(
        r"\eta \begin{cases} r \sqrt{c_2} / (\sqrt{s} + \epsilon) & \rho_t > 5 \\ 1 & \text{else} \end{cases}",
        _radam_direction,
        partial(_correction, beta="beta1"),
    ),
)

_MOMENTS = (r"m \gets \beta_1 m + (1 - \beta_1)\, g", r"s \gets \beta_2 s + (1 - \beta_2)\, g^2")
_CORRECTION = (
    Equation(r"\hat m = \frac{m}{1 - \beta_1^t}, \quad \hat s = \frac{s}{1 - \beta_2^t}", _CORRECTED),
    Equation(r"\hat m = m, \quad \hat s = s", _UNCORRECTED),
)
_AMSGRAD = toggle("amsgrad", "AMSGrad", False, "Divides by the largest s so far, so that the scale never grows.")
_LARGEST = Equation(r"\hat s \text{ is taken from the largest } s \text{ so far}", _WITH_AMSGRAD)
_OPTIONS = (rate(0.01), beta1(), beta2(), epsilon())
_BIAS_CORRECTION = toggle("bias_correction", "Bias correction", True, "Makes up for averages that start at zero.")

ADAM = Optimizer(
    name="adam",
    title="Adam",
    family=USUAL,
    help="Momentum, divided by recent slopes.",
    source="Kingma and Ba (2015), as torch.optim.Adam",
    rule=equations(
        *_MOMENTS, *_CORRECTION, _LARGEST, r"\theta \gets \theta - \eta\, \frac{\hat m}{\sqrt{\hat s} + \epsilon}"
    ),
    parts=_ADAM_PARTS,
    options=(*_OPTIONS, _BIAS_CORRECTION, _AMSGRAD),
    build=lambda values: optax.chain(_from_moments(values, _adam_direction), optax.scale(-values["lr"])),
)

ADAMW = Optimizer(
    name="adamw",
    title="AdamW",
    family=USUAL,
    help="Adam with weight decay kept out of the averages.",
    source="Loshchilov and Hutter (2019), as torch.optim.AdamW",
    rule=equations(
        *_MOMENTS,
        *_CORRECTION,
        _LARGEST,
        r"\theta \gets \theta - \eta \left(\frac{\hat m}{\sqrt{\hat s} + \epsilon} + \lambda \theta\right)",
    ),
    parts=(*_ADAM_PARTS, DECOUPLED_DECAY),
    options=(*_OPTIONS, _BIAS_CORRECTION, _AMSGRAD, weight_decay(0.01, group="")),
    build=lambda values: optax.chain(
        _from_moments(values, _adam_direction),
        optax.add_decayed_weights(values["weight_decay"]),
        optax.scale(-values["lr"]),
    ),
    decoupled_decay=True,
    divisor=root_mean_square,
)

NADAM = Optimizer(
    name="nadam",
    title="NAdam",
    family="Adam's relatives",
    help="Adam with Nesterov's look-ahead.",
    source="Dozat (2016), as torch.optim.NAdam",
    rule=equations(
        *_MOMENTS,
        r"\mu_t = \beta_1 (1 - \tfrac12\, 0.96^{0.004 t})",
        r"\hat m = \frac{\mu_{t+1} m}{1 - \prod^{t+1} \mu_i} + \frac{(1 - \mu_t)\, g}{1 - \prod^{t} \mu_i}",
        r"\theta \gets \theta - \eta\, \frac{\hat m}{\sqrt{s / (1 - \beta_2^t)} + \epsilon}",
    ),
    parts=(
        *_MOMENT_PARTS,
        Part("a", "value", lambda at: _nadam_weights(at)[0], r"a = \tfrac{\mu_{t+1}}{1 - \prod^{t+1} \mu_i}"),
        Part("b", "value", lambda at: _nadam_weights(at)[1], r"b = \tfrac{1 - \mu_t}{1 - \prod^t \mu_i}"),
        S_HAT,
        axis_scale(ADAM_SCALE, _nadam_scale),
        carried(r"-\tilde\eta\, a\, m", lambda at: -_nadam_scale(at) * _nadam_weights(at)[0] * at.new("mu")),
        downhill(r"-\tilde\eta\, b\, g", lambda at: -_nadam_scale(at) * _nadam_weights(at)[1] * at.g),
    ),
    options=_OPTIONS,
    build=_nadam,
)

RADAM = Optimizer(
    name="radam",
    title="RAdam",
    family="Adam's relatives",
    help="Adam with a built-in warm-up. Its first five steps are plain momentum.",
    source="Liu et al. (2020), as torch.optim.RAdam",
    rule=equations(
        *_MOMENTS,
        r"\hat m = \frac{m}{1 - \beta_1^t}, \quad \rho_t = \frac{1 + \beta_2}{1 - \beta_2}"
        r" - \frac{2 t \beta_2^t}{1 - \beta_2^t}",
        r"r = \sqrt{\frac{(\rho_t - 4)(\rho_t - 2)\rho_\infty}{(\rho_\infty - 4)(\rho_\infty - 2)\rho_t}}",
        r"\theta \gets \theta - \eta\, \hat m \begin{cases} \frac{r \sqrt{1 - \beta_2^t}}{\sqrt{s} + \epsilon}"
        r" & \rho_t > 5 \\ 1 & \text{else} \end{cases}",
    ),
    parts=_RADAM_PARTS,
    options=_OPTIONS,
    build=lambda values: optax.chain(_from_moments(values, _radam_direction), optax.scale(-values["lr"])),
)
