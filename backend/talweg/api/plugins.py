"""The local user's own optimizers, and the files that add them. A scene can name them, but never brings code."""

import runpy
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import optax

from talweg.core.errors import SceneError
from talweg.core.options import Option
from talweg.optimizers import OPTIMIZERS, RUN_OPTIONS, Optimizer
from talweg.optimizers.base import Params, Values, equations, rate
from talweg.problems.surface import differences
from talweg.problems.surface.files import Slider
from talweg.problems.surface.functions import Sliders, checked_entry
from talweg.scene.run import LOOK

_FAMILY = "Your optimizers"
_RESERVED = {"optimizer", *LOOK, "steps", "t"} | {option.name for option in (*RUN_OPTIONS, *differences.OPTIONS)}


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


def add_optimizer(
    name: str,
    build: Callable[..., optax.GradientTransformation] | optax.GradientTransformation,
    *,
    lr: float | None = None,
    sliders: Sliders | None = None,
    title: str | None = None,
    help: str = "",
    rule: Sequence[str] = (),
) -> str:
    """Offer `build(lr, **sliders)`, which gives an optax transformation, as an optimizer. Gives `name`.

    A ready-made transformation will do too: `lr` then multiplies its steps. `rule` is lines of TeX.
    A slider whose default is an `int` takes whole numbers. Adding a name again replaces it.
    """
    if name in OPTIMIZERS and OPTIMIZERS[name].family != _FAMILY:
        raise SceneError(name, f"{name!r} is a built-in optimizer. Give yours another name.")
    given = sliders or {}
    declared = checked_entry(name, given).params
    for taken in sorted(declared.keys() & {"lr", *_RESERVED}):
        raise SceneError(name, f"every run already has {taken!r}. Remove that slider, or give it another name.")
    defaults = {key: value.get("default") if isinstance(value, Mapping) else value for key, value in given.items()}
    options = [_optimizer_option(key, slider, isinstance(defaults[key], int)) for key, slider in declared.items()]

    def own_rule(values: Values) -> optax.GradientTransformationExtraArgs:
        if callable(build):
            return optax.with_extra_args_support(build(values["lr"], **{key: values[key] for key in declared}))
        return optax.chain(build, optax.scale(values["lr"]))

    options.insert(0, rate(float(lr or 0.01)) if callable(build) else rate(float(lr or 1), "Step factor"))
    OPTIMIZERS[name] = Optimizer(
        name=name,
        title=title or name,
        family=_FAMILY,
        help=help,
        source="",
        rule=equations(*rule),
        options=tuple(options),
        build=lambda values: _on_layers(own_rule(values), values.get("layout")),
        needs_matrices=_multiplies_matrices(own_rule({option.name: option.default for option in options})),
    )
    return name


def run_plugin(path: Path) -> None:
    """Run a file as Python would a script, so that it can import its neighbours."""
    sys.path.append(str(path.resolve().parent))
    try:
        runpy.run_path(str(path), run_name=path.stem)
    except SceneError as error:
        raise SceneError(str(path), str(error)) from None
