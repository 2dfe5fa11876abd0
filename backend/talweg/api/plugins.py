"""The local user's own optimizers. A scene can name them, but never brings code."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import jax
import jax.numpy as jnp
import optax

from talweg.core.errors import SceneError
from talweg.core.options import Option
from talweg.optimizers import OPTIMIZERS, RUN_OPTIONS, Optimizer
from talweg.optimizers.base import Params, Values, equations, rate
from talweg.optimizers.in_python.declaring import Code
from talweg.problems.network.settings import NETWORK_OPTIONS
from talweg.problems.surface import differences
from talweg.problems.surface.files import Slider
from talweg.problems.surface.functions import Sliders, checked_entry
from talweg.scene.run import LOOK, Run

_FAMILY = "Your optimizers"
_RESERVED = {"optimizer", *LOOK, "steps", "t"} | {option.name for option in (*RUN_OPTIONS, *differences.OPTIONS)}
_KINDS = "a torch.optim.Optimizer class, a NumPy rule(w, dw, config), or build(lr, **sliders) for optax"


@cache
def reserved_names() -> frozenset[str]:
    """What a run can hold on some problem. An optimizer in Python applies its own weight decay, if it has any."""
    others = {"start", "path", "line_search", *Run.model_fields, *(option.name for option in NETWORK_OPTIONS)}
    return frozenset((_RESERVED | others) - {"weight_decay"})


def _optimizer_option(name: str, slider: Slider, whole: bool) -> Option:
    option = replace(slider.option(name), group="main")
    # A whole number is usually a size, which JAX cannot trace.
    return (
        replace(option, kind="integer", default=int(slider.default), structural=True, traceable=False)
        if whole
        else option
    )


def _on_layers(rule: optax.GradientTransformationExtraArgs, layout: Any) -> optax.GradientTransformation:
    """A network's weights are one flat vector. The rule gets them as layers, as it would in the user's own code."""
    split, join = (layout.split, layout.join) if layout else (lambda tree: tree,) * 2

    def update(
        gradient: Params, state: Any, params: Params, *, value: Any, grad: Params, value_fn: Any, **_: Any
    ) -> Any:
        more = {"value": value, "grad": split(grad), "value_fn": lambda layers: value_fn(join(layers))}
        step, state = rule.update(split(gradient), state, split(params), **more)
        return join(step), state

    return optax.GradientTransformationExtraArgs(lambda params: rule.init(split(params)), update)


def _multiplies_matrices(rule: optax.GradientTransformationExtraArgs) -> bool:
    """Whether it takes a product for a matrix that it does not for a vector. On a surface it would be another rule."""

    def step(weights: jax.Array) -> Any:
        return rule.update(weights, rule.init(weights), weights, value=jnp.sum(weights), grad=weights, value_fn=jnp.sum)

    vector, matrix = (str(jax.make_jaxpr(step)(jnp.ones(shape))).count("dot_general") for shape in ((9,), (3, 3)))
    return matrix > vector


def _from_optax(name: str, build: Any, lr: float | None, sliders: Mapping[str, Option]) -> Optimizer:
    def own_rule(values: Values) -> optax.GradientTransformationExtraArgs:
        if callable(build):
            return optax.with_extra_args_support(build(values["lr"], **{key: values[key] for key in sliders}))
        return optax.chain(build, optax.scale(values["lr"]))

    try:
        inspect.signature(build).bind(lr, **sliders) if callable(build) else (build.init, build.update)
    except (TypeError, AttributeError):
        remedy = "its class, not an instance" if hasattr(build, "param_groups") else _KINDS
        raise SceneError(name, f"give {remedy}.") from None
    own_rate = rate(float(lr or 0.01)) if callable(build) else rate(float(lr or 1), "Step factor")
    options = (own_rate, *sliders.values())
    return Optimizer(
        name=name,
        title=name,
        family=_FAMILY,
        help="",
        source="",
        rule=(),
        options=options,
        build=lambda values: _on_layers(own_rule(values), values.get("layout")),
        needs_matrices=_multiplies_matrices(own_rule({option.name: option.default for option in options})),
    )


def declared_optimizer(name: str, build: Any, lr: float | None = None, sliders: Sliders | None = None) -> Optimizer:
    given = sliders or {}
    declared = checked_entry(name, given).params
    defaults = {key: value.get("default") if isinstance(value, Mapping) else value for key, value in given.items()}
    options = {key: _optimizer_option(key, slider, isinstance(defaults[key], int)) for key, slider in declared.items()}
    code = Code(build) if callable(build) and Code(build).runs_in_python(declared) else None
    for taken in sorted(declared.keys() & {"lr", *(() if code else _RESERVED)}):
        raise SceneError(name, f"every run already has {taken!r}. Remove that slider, or give it another name.")
    if code is None:
        return _from_optax(name, build, lr, options)
    # Nothing of it is compiled.
    options = {key: replace(option, structural=False, traceable=True) for key, option in options.items()}
    return code.optimizer(name, code.sliders({}, options, reserved_names()), lr)


def add_optimizer(
    name: str,
    build: Callable[..., Any] | optax.GradientTransformation,
    *,
    lr: float | None = None,
    sliders: Sliders | None = None,
    title: str | None = None,
    help: str = "",
    rule: Sequence[str] = (),
) -> str:
    """Offer an optimizer under a name, and give that name. Adding a name again replaces it. `build` is one of:

    - a `torch.optim.Optimizer` class, or a function `build(params, lr, ...)` that makes such an optimizer;
    - a NumPy rule `build(w, dw, config) -> (next_w, config)`, whose `config["learning_rate"]` is `lr`;
    - `build(lr, **sliders)`, which gives an optax transformation, or a ready-made one, whose steps `lr` multiplies.

    The first two get sliders from their defaults, and `sliders` changes or adds some.
    A slider whose default is an `int` takes whole numbers. `rule` is lines of TeX.
    """
    if name in OPTIMIZERS and OPTIMIZERS[name].family != _FAMILY:
        raise SceneError(name, f"{name!r} is a built-in optimizer. Give yours another name.")
    found = declared_optimizer(name, build, lr, sliders)
    OPTIMIZERS[name] = replace(
        found, title=title or name, family=_FAMILY, help=help or found.help, rule=equations(*rule)
    )
    return name
