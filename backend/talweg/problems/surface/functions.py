"""Surfaces that the local user writes in Python, or keeps in files. A scene can name them, but never brings code."""

import hashlib
import inspect
import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import checkify
from jax.extend.core import jaxpr_as_fun

from talweg.core.errors import SceneError
from talweg.problems.surface.catalogue import ADDED, Surface, read_surface, surface_files
from talweg.problems.surface.files import Slider, SurfaceFile
from talweg.problems.surface.loss_function import LossFunction
from talweg.scene import validated

# Each slider's default, or its keys as a surface's file has them.
Sliders = Mapping[str, float | Mapping[str, Any]]

_TWO_NUMBERS = "without a start of more, a surface is a function of two numbers"


def checked_entry(owner: str, sliders: Sliders, **keys: Any) -> SurfaceFile:
    """Check what Python declares as a file's keys are checked."""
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


def point_arguments(function: Callable[..., Any], sliders: Collection[str]) -> list[str]:
    """Those that take the point."""
    declared = inspect.signature(function).parameters.values()
    return [
        argument.name for argument in declared if argument.name not in sliders and argument.default is argument.empty
    ]


def _traced(owner: str, function: Callable[..., Any], sliders: Mapping[str, Slider]) -> Callable[..., jax.Array]:
    """The function as it is now, of (x, y, *sliders). Later changes to variables that it reads do not reach it."""
    arguments = point_arguments(function, sliders)
    if len(arguments) > 2:
        raise SceneError(owner, f"{_TWO_NUMBERS}, and this takes {', '.join(arguments)}. Declare the rest as sliders.")

    def at_point(x: jax.Array, y: jax.Array, *values: jax.Array) -> jax.Array:
        point = (jnp.stack([x, y]),) if len(arguments) == 1 else (x, y)
        return jnp.asarray(function(*point, **dict(zip(sliders, values, strict=True))), x.dtype)

    example = np.array([0.5, 0.5, *(slider.default for slider in sliders.values())])
    with jax.enable_x64(True):
        try:
            traced, output = jax.make_jaxpr(at_point, return_shape=True)(*example)
        except (TypeError, ValueError, IndexError) as error:
            remedy = "write it with jax.numpy for a point of two numbers, with jnp.where in place of `if`"
            raise SceneError(
                owner, f"JAX cannot trace this function: {remedy}. {str(error).splitlines()[0]}"
            ) from error
        if output.shape:
            raise SceneError(owner, f"the function must give one number, not an array of shape {output.shape}.")
        # JAX would read w[1] in place of w[2].
        misread = checkify.checkify(jaxpr_as_fun(traced), checkify.index_checks)(*example)[0].get()
    if misread and "shape (2,)" in misread:
        raise SceneError(owner, f"{_TWO_NUMBERS}, and this reads more: {misread.strip()}")
    return lambda *numbers: jaxpr_as_fun(traced)(*numbers)[0]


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
    entry = checked_entry(name, sliders or {}, domain=domain, start=start, title=title or name, teaches=teaches)
    names = tuple(entry.params)
    arguments, at_point = point_arguments(function, names), _traced(name, function, entry.params)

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
    """A bare function, given in place of a surface's name. It is named by what it computes, since two may be `f`."""
    title = re.sub(r"\W", "", getattr(function, "__name__", "function"))
    at_point = _traced(title, function, {})
    with jax.enable_x64(True):
        code = jax.jit(lambda *point: jax.jvp(at_point, point, point)).lower(0.0, 0.0).as_text()
    name = f"python:{title}:{hashlib.sha256(code.encode()).hexdigest()[:8]}"
    return name if name in ADDED else add_surface(name, function, title=title)


def add_surfaces(folder: str | os.PathLike[str]) -> list[str]:
    """Offer each TOML file in a folder as the surface of its name. Gives the names."""
    # Names with a leading dot are editors' and macOS's side files.
    paths = sorted(path for path in Path(folder).iterdir() if path.suffix.lower() == ".toml" and path.name[0] != ".")
    if not paths:
        raise SceneError(str(folder), "this folder has no .toml file. Give the one that holds your surfaces.")
    return [_enter(path.stem, read_surface(path), str(path)) for path in paths]
