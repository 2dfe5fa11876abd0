"""Gives the user's rule and the built-in the same hyperparameters, whatever the rule calls them."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from talweg.core.errors import SceneError, quoted
from talweg.core.options import Option
from talweg.optimizers import OPTIMIZERS, Optimizer, all_options, named_optimizer
from talweg.optimizers.in_python.declaring import Code
from talweg.optimizers.in_python.rule import BoundRule
from talweg.optimizers.in_python.sliders import REQUIRED, is_number
from talweg.problems.runs import optimizer_of, resolved_runs
from talweg.scene import Run

# What courses and frameworks call each option. A name goes to the first option here that the built-in has.
_NAMES = {
    "beta1": ("b1", "beta_1", "rho1", "momentum"),
    "beta2": ("b2", "beta_2", "rho2"),
    "decay": ("decay_rate", "rho", "alpha", "beta", "gamma", "beta2"),
    "momentum": ("mu", "beta", "gamma", "rho", "beta1"),
    "eps": ("epsilon", "delta"),
    "weight_decay": ("wd", "lam", "lambda_", "reg"),
    "lr": ("learning_rate", "step_size", "stepsize", "eta", "alpha"),
}
_BETAS = ("beta1", "beta2")


class Pair(NamedTuple):
    code: Code
    rule: BoundRule
    optimizer: Optimizer
    options: dict[str, Any]
    # The numeric options that the rule takes under no name that we know, so that it may have values of its own.
    unread: list[str]


def _options(optimizer: Optimizer) -> dict[str, Option]:
    return {
        each.name: each for each in all_options(optimizer) if each in optimizer.options or each.name == "weight_decay"
    }


def _meaning(key: str, options: Collection[str]) -> str | None:
    return key if key in options else next((name for name in _NAMES if name in options and key in _NAMES[name]), None)


def is_comparable(optimizer: Optimizer, options: Mapping[str, Any]) -> bool:
    """Whether its step follows from the gradients alone."""
    needs_more = optimizer.random or optimizer.second_order or optimizer.ascent or optimizer.runs_in_python
    return not (needs_more or optimizer.searches(options) or optimizer.is_costly(options))


def _reference(name: str, given: Mapping[str, Any]) -> tuple[Optimizer, dict[str, Any]]:
    try:
        [run] = resolved_runs([Run(optimizer=name).with_options(dict(given))], _options)
    except SceneError as error:
        raise SceneError(error.field.removeprefix("runs[0]."), error.remedy) from None
    if not is_comparable(optimizer := optimizer_of(run), run.options):
        choices = ", ".join(name for name, each in OPTIMIZERS.items() if is_comparable(each, {}))
        raise SceneError("optimizer", f"this {optimizer.title} needs more than a gradient. Choose from: {choices}.")
    # Those with a condition belong to a line search.
    return optimizer, {name: run.options[name] for name, option in _options(optimizer).items() if not option.when}


def paired(rule: Callable[..., Any], name: str, given: Mapping[str, Any]) -> Pair:
    """What is `given` holds for both. Otherwise the rule's own default does, unless that turns a term off."""
    if not (callable(rule) and (code := Code(rule)).runs_in_python()):
        raise SceneError("rule", f"give rule(w, dw, config) or a torch.optim.Optimizer class, not {quoted(rule)}.")
    if not isinstance(name, str):
        raise SceneError("reference", f'give the name of a built-in, such as "adam", not {quoted(name)}.')
    arguments, known = code.arguments, _options(named_optimizer(name))
    chosen = {_meaning(key, known) or key: value for key, value in given.items()}
    # As in PyTorch, these two tell kinds of SGD apart. Other keys that only the rule knows are the rule's alone.
    shared = {*known, "betas", "momentum", "nesterov"}
    passed = {key: chosen.pop(key) for key in list(chosen) if key in arguments and key not in shared}
    optimizer, options = _reference(name, chosen)
    settled = {*chosen, *(_BETAS if "betas" in chosen else ()), "lr"}
    read: set[str] = set()

    def agreed(name: str, default: Any) -> Any:
        if name not in settled and is_number(default) and default and isinstance(options[name], float):
            options[name] = float(default)
        settled.add(name)
        read.add(name)
        return options[name]

    for key, (default, _) in arguments.items():
        if key == "betas" and {*_BETAS} <= options.keys():
            passed[key] = tuple(map(agreed, _BETAS, default if isinstance(default, tuple | list) else (REQUIRED,) * 2))
        elif key == "nesterov" and "momentum" in options:
            passed[key] = optimizer.look_ahead is not None or optimizer.needs_matrices
        elif meaning := _meaning(key, options):
            passed[key] = agreed(meaning, default)
    passed.pop("learning_rate", None)
    sliders = code.sliders(passed, {}, ())
    python = code.optimizer(code.title, sliders, options["lr"]).python
    assert python is not None
    bound = python.bound({option.name: option.default for option in sliders.options} | {"lr": options["lr"]})
    unread = [name for name, value in options.items() if isinstance(value, float) and value and name not in read]
    return Pair(code, bound, optimizer, options, list(dict.fromkeys([*unread, "lr"])))
