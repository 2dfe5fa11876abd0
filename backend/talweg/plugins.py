"""The local user's own surfaces and optimizers. A scene can name them, but never brings code."""

import inspect
import os
import re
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
from talweg.optimizers import OPTIMIZERS, RUN_OPTIONS, Optimizer
from talweg.optimizers.base import Values, equations, rate
from talweg.core.options import Option
from talweg.problems.surface import differences
from talweg.problems.surface.catalogue import ADDED, Surface, read_surface, surface_files
from talweg.problems.surface.files import Slider, SurfaceFile
from talweg.problems.surface.loss_function import LossFunction

# Each slider's default, or its keys as a surface's file has them.
Sliders = Mapping[str, float | Mapping[str, Any]]

_FAMILY = "Your optimizers"
_RESERVED = {"optimizer", "label", "color", "hidden", "steps", "t"} | {
    option.name for option in (*RUN_OPTIONS, *differences.OPTIONS)
}


def _entry(owner: str, sliders: Sliders, **keys: Any) -> SurfaceFile:
    """Check what Python declares as a file's keys are checked."""
    from talweg.scene import validated  # the scene model imports this module

    params = {name: given if isinstance(given, Mapping) else {"default": given} for name, given in sliders.items()}
    given = {key: value for key, value in keys.items() if value is not None}
    try:
        return validated(SurfaceFile, {"formula": "", "params": params, **given})
    except SceneError as error:
        raise SceneError(owner, str(error).replace("params.", "sliders.", 1)) from None


def _enter(name: str, surface: Surface, source: str) -> str:
    if name in surface_files():
        raise SceneError(source, f"{name!r} is a built-in surface. Give yours another name.")
    ADDED[name] = surface
    return name


def add_surface(
    name: str,
    function: Callable[..., Any],
    *,
    sliders: Sliders | None = None,
    domain: Sequence[Sequence[float]] | None = None,
    start: Sequence[float] | None = None,
    title: str | None = None,
    teaches: str | None = None,
    tex: str = "",
) -> str:
    """Offer a JAX function `function(x, y, **sliders)` of two scalars as a surface. Gives `name`.

    A function of one argument gets the point as an array. Adding a name again replaces it.
    """
    entry = _entry(name, sliders or {}, domain=domain, start=start, title=title or name, teaches=teaches)
    names = tuple(entry.params)
    arguments = [
        argument.name
        for argument in inspect.signature(function).parameters.values()
        if argument.name not in names and argument.default is argument.empty
    ]

    def at_point(x: jax.Array, y: jax.Array, *values: jax.Array) -> jax.Array:
        point = (jnp.stack([x, y]),) if len(arguments) == 1 else (x, y)
        return jnp.asarray(function(*point, **dict(zip(names, values, strict=True))), x.dtype)

    try:
        with jax.enable_x64(True):
            shape = jax.eval_shape(at_point, *[jax.ShapeDtypeStruct((), float)] * (2 + len(names))).shape
    except TypeError as error:
        remedy = "write it with jax.numpy as f(x, y), with jnp.where in place of `if`"
        raise SceneError(name, f"JAX cannot trace this function: {remedy}. {str(error).splitlines()[0]}") from error
    if shape:
        raise SceneError(name, f"the function must give one number, not an array of shape {shape}.")

    def elementwise(x: Any, y: Any, values: Mapping[str, Any]) -> jax.Array:
        return jnp.vectorize(at_point)(*(jnp.asarray(value, float) for value in (x, y, *map(values.get, names))))

    surface = Surface(
        title=entry.title,
        loss_function=LossFunction(elementwise, names),
        domain=entry.domain,
        start=entry.start,
        tex=(tex,) if tex else (),
        coordinates=(arguments[0], arguments[1]) if len(arguments) == 2 and "args" not in arguments else ("x", "y"),
        group=entry.group,
        teaches=entry.teaches,
        params=tuple(slider.option(key) for key, slider in entry.params.items()),
    )
    return _enter(name, surface, name)


def add_function(function: Callable[..., Any]) -> str:
    """A bare function, given in place of a surface's name."""
    title = re.sub(r"\W", "", getattr(function, "__name__", "function"))
    return add_surface(f"python:{title}", function, title=title)


def add_surfaces(folder: str | os.PathLike[str]) -> list[str]:
    """Offer each TOML file in a folder as the surface of its name. Gives the names."""
    # Names with a leading dot are editors' and macOS's side files.
    paths = sorted(path for path in Path(folder).iterdir() if path.suffix.lower() == ".toml" and path.name[0] != ".")
    if not paths:
        raise SceneError(str(folder), "this folder has no .toml file. Give the one that holds your surfaces.")
    return [_enter(path.stem, read_surface(path), str(path)) for path in paths]


def _optimizer_option(name: str, slider: Slider, whole: bool) -> Option:
    option = replace(slider.option(name), group="main")
    # A whole number is usually a size, which JAX cannot trace.
    return replace(option, kind="integer", default=int(slider.default), structural=True) if whole else option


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
    declared = _entry(name, given).params
    for taken in sorted(declared.keys() & {"lr", *_RESERVED}):
        raise SceneError(name, f"every run already has {taken!r}. Remove that slider, or give it another name.")
    defaults = {key: value.get("default") if isinstance(value, Mapping) else value for key, value in given.items()}
    options = [_optimizer_option(key, slider, isinstance(defaults[key], int)) for key, slider in declared.items()]

    def transformation(values: Values) -> optax.GradientTransformation:
        if callable(build):
            own = optax.with_extra_args_support(build(values["lr"], **{key: values[key] for key in declared}))
        else:
            own = optax.chain(build, optax.scale(values["lr"]))
        # optax's line searches refuse a keyword that they do not know.
        return optax.GradientTransformationExtraArgs(own.init, lambda *given, draw, **more: own.update(*given, **more))

    OPTIMIZERS[name] = Optimizer(
        name=name,
        title=title or name,
        family=_FAMILY,
        help=help,
        source="",
        rule=equations(*rule),
        options=(rate(float(lr or 0.01)) if callable(build) else rate(float(lr or 1), "Step factor"), *options),
        build=transformation,
    )
    return name


def run_plugin(path: Path) -> None:
    """Run a file as Python would a script, so that it can import its neighbours."""
    sys.path.append(str(path.resolve().parent))
    try:
        runpy.run_path(str(path), run_name=path.stem)
    except SceneError as error:
        raise SceneError(str(path), str(error)) from None
