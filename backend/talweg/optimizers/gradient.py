"""Gradient descent, with and without momentum."""

from dataclasses import replace
from typing import Any

import jax
import optax

from talweg.core.options import Condition, choice
from talweg.optimizers.base import Equation, Optimizer, Params, Values, branch, equations, memory_decay, rate
from talweg.optimizers.parts import Part, StepRecord, carried, downhill, running

MOMENTUM_OPTION = replace(
    memory_decay("momentum", "Momentum", 0.9, r"\mu", "The share of the velocity that is kept.", "main"),
    limits=(0, 2),
)
_FRAMEWORK = Condition("form", ("framework",))
_TEXTBOOK = Condition("form", ("textbook",))


def _nesterov(values: Values) -> optax.GradientTransformation:
    framework, textbook = (optax.sgd(values["lr"], values["momentum"], nesterov) for nesterov in (True, False))

    def update(gradient: Params, state: Any, params: Params = None) -> tuple[Params, Any]:
        return branch(
            values["form"],
            lambda: textbook.update(gradient, state),
            lambda: framework.update(gradient, state),
        )

    return optax.GradientTransformation(framework.init, update)


def _look_ahead(values: Values, state: Any, params: Params) -> Params:
    velocity = optax.tree.get(state, "trace")
    reach = -values["lr"] * values["momentum"]
    return branch(values["form"], lambda: optax.tree.add_scale(params, reach, velocity), lambda: params)


_DOWNHILL = downhill(r"-\eta g", lambda at: -at.lr * at.g)
_VELOCITY = running("v", "trace", r"v = \mu v_{\text{last}} + g", "<momentum> <last_v> + <g>", "velocity")
_LAST_VELOCITY = r"-\eta\mu v_{\text{last}}"


def _momentum_term(at: StepRecord) -> jax.Array:
    return -at.lr * at.values["momentum"] * at.old("trace")


SGD = Optimizer(
    name="sgd",
    title="SGD",
    aliases=("gd", "gradient descent", "steepest descent", "stochastic gradient descent"),
    family="Gradient",
    help="Steps straight downhill, in proportion to the slope.",
    source="Robbins and Monro (1951), as torch.optim.SGD",
    rule=equations(r"\theta \gets \theta - \eta\, g"),
    parts=(_DOWNHILL,),
    options=(rate(0.01),),
    build=lambda values: optax.sgd(values["lr"]),
    stability=lambda values: 2,
)

MOMENTUM = Optimizer(
    name="momentum",
    title="Momentum",
    aliases=("heavy ball", "sgdm", "sgd momentum", "sgd with momentum"),
    family="Gradient",
    help="A heavy ball: gathers speed along a valley, and overshoots.",
    source="Polyak (1964), as torch.optim.SGD",
    rule=equations(r"v \gets \mu v + g", r"\theta \gets \theta - \eta\, v"),
    parts=(*_VELOCITY, carried(_LAST_VELOCITY, _momentum_term), _DOWNHILL),
    options=(rate(0.01), MOMENTUM_OPTION),
    build=lambda values: optax.sgd(values["lr"], values["momentum"]),
    stability=lambda values: 2 * (1 + values["momentum"]),
)

NESTEROV = Optimizer(
    name="nesterov",
    title="Nesterov",
    aliases=("nag", "nesterov momentum"),
    family="Gradient",
    help="Momentum that reads the slope where it is about to land.",
    source="Nesterov (1983); Sutskever et al. (2013); the framework form as torch.optim.SGD",
    rule=equations(
        Equation(r"v \gets \mu v + g", _FRAMEWORK),
        Equation(r"\theta \gets \theta - \eta\,(g + \mu v)", _FRAMEWORK),
        Equation(r"v \gets \mu v + \nabla f(\theta - \eta \mu v)", _TEXTBOOK),
        Equation(r"\theta \gets \theta - \eta\, v", _TEXTBOOK),
    ),
    parts=(
        Part(
            "ahead",
            "point",
            lambda at: at.theta + _momentum_term(at),
            r"g \text{ is taken at } \theta - \eta\mu v_{\text{last}}",
            title="look-ahead",
            tone="other",
            when=_TEXTBOOK,
        ),
        # The framework form stores the look-ahead point itself.
        Part("here", "point", lambda at: at.theta, title="look-ahead", tone="other", when=_FRAMEWORK),
        Part("behind", "point", lambda at: at.theta - _momentum_term(at), title="looking from", when=_FRAMEWORK),
        *_VELOCITY,
        carried(_LAST_VELOCITY, _momentum_term, when=_TEXTBOOK),
        carried(r"-\eta\mu v", lambda at: -at.lr * at.values["momentum"] * at.new("trace"), "renewed", _FRAMEWORK),
        _DOWNHILL,
    ),
    options=(
        rate(0.01),
        MOMENTUM_OPTION,
        choice(
            "form",
            "Form",
            ("framework", "textbook"),
            "Frameworks store the look-ahead point; textbooks store the point it looks from.",
        ),
    ),
    build=_nesterov,
    look_ahead=_look_ahead,
    stability=lambda values: 2 * (1 + values["momentum"]) / (1 + 2 * values["momentum"]),
)
