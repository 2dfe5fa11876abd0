"""Rules that give each axis its own rate, from the squares of past gradients."""

from typing import Any

import jax
import jax.numpy as jnp
import optax

from talweg.core.options import Option
from talweg.optimizers.base import USUAL, Optimizer, Params, Values, epsilon, equations, memory_decay, rate
from talweg.optimizers.parts import Part, StepRecord, axis_scale, downhill, mean_square, running


def _decay(default: float) -> Option:
    return memory_decay("decay", "Decay", default, r"\rho", "Memory of the squared gradient.", "main")


def _adagrad(values: Values) -> optax.GradientTransformation:
    # optax keeps the sum, but puts epsilon inside the root; PyTorch puts it outside.
    squares = optax.scale_by_rss(initial_accumulator_value=0.0)

    def update(gradient: Params, state: Any, params: Params = None) -> tuple[Params, Any]:
        _, state = squares.update(gradient, state)
        step = jax.tree.map(
            lambda g, s: -values["lr"] * g / (jnp.sqrt(s) + values["eps"]), gradient, state.sum_of_squares
        )
        return step, state

    return optax.GradientTransformation(squares.init, update)


def _divided_by_root(field: str) -> tuple[Part, Part]:
    def scale(at: StepRecord) -> jax.Array:
        return at.lr / (jnp.sqrt(at.new(field)) + at.values["eps"])

    return axis_scale(r"\eta / (\sqrt{s} + \epsilon)", scale), downhill(
        r"-\tilde\eta\, g", lambda at: -scale(at) * at.g
    )


def _adadelta_scale(at: StepRecord) -> jax.Array:
    return at.lr * jnp.sqrt((at.old("e_x") + at.values["eps"]) / (at.new("e_g") + at.values["eps"]))


_SCALED_STEP = r"\theta \gets \theta - \eta\, \frac{g}{\sqrt{s} + \epsilon}"
_MEAN_SQUARE = r"s \gets \rho s + (1 - \rho)\, g^2"

ADAGRAD = Optimizer(
    name="adagrad",
    title="AdaGrad",
    family=USUAL,
    help="Divides by all past slopes, so its steps only shrink.",
    source="Duchi, Hazan and Singer (2011), as torch.optim.Adagrad",
    rule=equations(r"s \gets s + g^2", _SCALED_STEP),
    parts=(*running("s", "sum_of_squares", "", "<last_s> + <g>^2", "scale"), *_divided_by_root("sum_of_squares")),
    options=(rate(0.1), epsilon(1e-10)),
    build=_adagrad,
)

RMSPROP = Optimizer(
    name="rmsprop",
    title="RMSProp",
    family=USUAL,
    help="Divides by recent slopes, so it keeps its pace and never quite rests.",
    source="Tieleman and Hinton (2012), as torch.optim.RMSprop",
    rule=equations(_MEAN_SQUARE, _SCALED_STEP),
    parts=(*mean_square("nu", "decay"), *_divided_by_root("nu")),
    options=(rate(0.01), _decay(0.99), epsilon()),
    build=lambda values: optax.rmsprop(values["lr"], values["decay"], values["eps"], eps_in_sqrt=False),
)

ADADELTA = Optimizer(
    name="adadelta",
    title="Adadelta",
    family=USUAL,
    help="Sizes each step by its own recent steps.",
    source="Zeiler (2012), as torch.optim.Adadelta",
    rule=equations(
        _MEAN_SQUARE,
        r"d = \frac{\sqrt{u + \epsilon}}{\sqrt{s + \epsilon}}\, g",
        r"u \gets \rho u + (1 - \rho)\, d^2",
        r"\theta \gets \theta - \eta\, d",
    ),
    parts=(
        *mean_square("e_g", "decay"),
        Part("u", "value", lambda at: at.old("e_x"), "u", tone="scale"),
        axis_scale(r"\eta \sqrt{u + \epsilon} / \sqrt{s + \epsilon}", _adadelta_scale),
        downhill(r"-\tilde\eta\, g", lambda at: -_adadelta_scale(at) * at.g),
    ),
    options=(rate(1.0), _decay(0.9), epsilon(1e-6)),
    build=lambda values: optax.chain(
        optax.scale_by_adadelta(values["decay"], values["eps"]), optax.scale(-values["lr"])
    ),
)
