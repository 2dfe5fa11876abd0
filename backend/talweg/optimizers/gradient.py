"""Gradient descent, with and without momentum."""

from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
import optax

from talweg.core.options import Condition, Option, choice
from talweg.optimizers.base import (
    USUAL,
    Equation,
    Optimizer,
    Params,
    Values,
    branch,
    equations,
    is_off,
    memory_decay,
    rate,
)
from talweg.optimizers.line_search import Search, SearchState, length_along, stepping_along, trial_count, trial_part
from talweg.optimizers.parts import Part, StepRecord, carried, downhill, running
from talweg.optimizers.searches import Found, Line, backtracking, to_the_bottom

MOMENTUM_OPTION = replace(
    memory_decay("momentum", "Momentum", 0.9, r"\mu", "The share of the velocity that is kept.", "main"),
    limits=(0, 2),
)
_FRAMEWORK = Condition("form", ("framework",))
_TEXTBOOK = Condition("form", ("textbook",))

_PLAIN, _ARMIJO, _EXACT = (Condition("line_search", (name,)) for name in ("none", "armijo", "exact"))
_SEARCHING = Condition("line_search", ("armijo", "exact"))
_LINE_SEARCH = choice(
    "line_search",
    "Line search",
    ("none", "armijo", "exact"),
    "The rate is then only the first trial. Armijo's search shortens it until the loss falls enough; "
    "the exact one finds the bottom of the line.",
)
SEARCH_OPTIONS = (
    _LINE_SEARCH,
    Option(
        "decrease",
        "Least decrease",
        1e-4,
        "The loss must fall by this share of what the tangent promises.",
        symbol="c",
        range=(1e-4, 0.9),
        scale="log",
        limits=(0, 0.99),
        when=_ARMIJO,
    ),
    Option(
        "shrink",
        "Shrink by",
        0.5,
        "Each trial is this share of the last.",
        symbol=r"\tau",
        range=(0.1, 0.8),
        when=_ARMIJO,
    ),
)


def _search(values: Values) -> Search:
    def search(line: Line, keep: bool = False) -> Found:
        return branch(
            values["line_search"] - _LINE_SEARCH.number("armijo"),
            lambda: to_the_bottom(line, keep=keep),
            lambda: backtracking(line, values["decrease"], values["shrink"], keep),
        )

    return search


def _sgd(values: Values) -> optax.GradientTransformation:
    if is_off(values.get("line_search")):
        return optax.sgd(values["lr"])
    searched = stepping_along(optax.identity(), {**values, "line_search": 1}, False, _search(values))

    def update(gradient: Params, state: SearchState, params: Params, **more: Any) -> tuple[Params, SearchState]:
        return branch(
            values["line_search"],
            lambda: searched.update(gradient, state, params, **more),
            lambda: (optax.tree.scale(-values["lr"], gradient), state._replace(trials=jnp.int32(1))),
        )

    return optax.GradientTransformationExtraArgs(searched.init, update)


def _least_decrease(at: StepRecord) -> jax.Array:
    return jnp.where(at.values["line_search"] == _LINE_SEARCH.number("armijo"), at.values["decrease"], jnp.nan)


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
    family=USUAL,
    help="Steps straight downhill, in proportion to the slope.",
    source="Robbins and Monro (1951), as torch.optim.SGD",
    rule=equations(
        Equation(r"\theta \gets \theta - \eta\, g", _PLAIN),
        Equation(r"\alpha = \text{the first of } \eta, \tau\eta, \tau^2\eta, \dots \text{ with}", _ARMIJO),
        Equation(r"f(\theta - \alpha g) \le f(\theta) - c\, \alpha \|g\|^2", _ARMIJO),
        Equation(r"\alpha = \text{a minimum of } f(\theta - \alpha g), \text{ sought from } \eta", _EXACT),
        Equation(r"\theta \gets \theta - \alpha\, g", _SEARCHING),
    ),
    parts=(
        replace(_DOWNHILL, when=_PLAIN),
        Part("alpha", "value", lambda at: length_along(at, -at.g), r"\text{line search: } \alpha", when=_SEARCHING),
        trial_part(_DOWNHILL.value, _search),
        Part("bound", "bound", _least_decrease),
        Part(
            "searched",
            "term",
            lambda at: -length_along(at, -at.g) * at.g,
            r"-\alpha g",
            tone="gradient",
            when=_SEARCHING,
        ),
    ),
    options=(rate(0.01), *SEARCH_OPTIONS),
    build=_sgd,
    cost=trial_count,
    stability=lambda values: 2 * (values.get("line_search", 0) in (0, "none")),
)

MOMENTUM = Optimizer(
    name="momentum",
    title="Momentum",
    aliases=("heavy ball", "sgdm", "sgd momentum", "sgd with momentum"),
    family=USUAL,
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
    family=USUAL,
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
