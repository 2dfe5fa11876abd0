"""The classic rules as one optimizer, so that a race among them compiles one program instead of one each."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import jax
import optax

from talweg.core.options import Option
from talweg.optimizers import Optimizer
from talweg.optimizers.adam import ADAM
from talweg.optimizers.adaptive import ADADELTA, ADAGRAD, RMSPROP
from talweg.optimizers.base import Params, Values
from talweg.optimizers.gradient import MOMENTUM, SEARCH_OPTIONS, SGD
from talweg.optimizers.in_python.follower import in_programs

# Each is a plain transformation whose state is a few vectors that start at zero. So they can share one state.
_RULES = (SGD, MOMENTUM, ADAGRAD, RMSPROP, ADADELTA, ADAM)


def _step(
    rule: optax.GradientTransformation, gradient: Params, vectors: list[jax.Array], params: Params
) -> tuple[Params, list[jax.Array]]:
    leaves, structure = jax.tree.flatten(rule.init(params))
    used = len(leaves)
    step, state = rule.update(gradient, jax.tree.unflatten(structure, vectors[:used]), params)
    return step, [*jax.tree.leaves(state), *vectors[used:]]


def _build(values: Values) -> optax.GradientTransformation:
    rules = [rule.build(values) for rule in _RULES]

    def init(params: Params) -> list[jax.Array]:
        return max((jax.tree.leaves(rule.init(params)) for rule in rules), key=len)

    steps = [partial(_step, rule) for rule in rules]
    return optax.GradientTransformation(init, partial(jax.lax.switch, values["rule"].astype(int), steps))


CLASSICS = replace(
    _RULES[0],
    name="classics",
    options=(
        Option("rule", "Rule", 0, "Which of the rules takes the step."),
        *{option.name: option for rule in _RULES for option in rule.options if option not in SEARCH_OPTIONS}.values(),
    ),
    build=_build,
    cost=None,
    stability=None,
)


def as_compiled(rule: Optimizer, options: Mapping[str, Any]) -> tuple[Optimizer, dict[str, Any]]:
    """The optimizer whose program takes a run's steps, and the run's options for it."""
    if rule not in _RULES or rule.searches(options):
        return in_programs(rule), dict(options)
    return CLASSICS, {
        **{option.name: option.default for option in CLASSICS.options},
        **options,
        "rule": _RULES.index(rule),
    }
