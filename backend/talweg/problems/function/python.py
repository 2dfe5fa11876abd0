"""Functions that the local user writes in Python, of a vector, a matrix or any pytree."""

import hashlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import checkify
from jax.extend.core import jaxpr_as_fun

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_PARAMETERS
from talweg.problems.function.catalogue import ADDED, BUILT_IN, Entry
from talweg.problems.function.loss import Function, Sliders, joined
from talweg.problems.surface import catalogue, functions
from talweg.problems.surface.functions import checked_entry, point_arguments
from talweg.scene import validated
from talweg.scene.surface import SurfaceSpec


@dataclass(frozen=True, eq=False)
class Traced(Function):
    """The function as it was when it was added. Later changes to variables that it reads do not reach it."""

    traced: Any
    sliders: tuple[str, ...]
    first: Any = field(repr=False)

    __eq__, __hash__ = object.__eq__, object.__hash__

    def start(self) -> Any:
        return self.first

    def __call__(self, point: Any, sliders: Sliders) -> Any:
        values = (jnp.asarray(sliders[name], float) for name in self.sliders)
        return jaxpr_as_fun(self.traced)(*jax.tree.leaves(point), *values)[0]

    @property
    def work(self) -> int:
        return sum(map(np.size, self.traced.consts))


def _is_numbers(given: Any) -> bool:
    return isinstance(given, list | tuple) and all(isinstance(each, Real) or _is_numbers(each) for each in given)


def as_arrays(start: Any) -> Any:
    """The start as a pytree of float64 arrays. Lists of plain numbers are arrays."""
    try:
        tree = jax.tree.map(lambda leaf: np.array(leaf, float), start, is_leaf=_is_numbers)
        size = joined(tree).size
    except (TypeError, ValueError):
        raise SceneError("start", "give numbers, an array, or lists and dicts of arrays.") from None
    if not 1 <= size <= MAX_PARAMETERS:
        raise SceneError("start", f"give from 1 to {MAX_PARAMETERS:,} numbers, not {size:,}.")
    return tree


def own_start(function: Callable[..., Any], start: Any, sliders: Sequence[str] = ()) -> Any:
    """As arrays, or None if the function is a surface. Without a start, more than two arguments are one each."""
    if start is None:
        count = len(point_arguments(function, sliders))
        return np.linspace(1, 2, count) if count > 2 else None
    tree = as_arrays(start)
    return None if isinstance(tree, np.ndarray) and tree.shape == (2,) else tree


def _traced(owner: str, function: Callable[..., Any], start: Any, sliders: dict[str, float]) -> Traced:
    spreads = len(point_arguments(function, sliders)) > 1

    def at(point: Any, *values: jax.Array) -> jax.Array:
        given = function(*(point if spreads else [point]), **dict(zip(sliders, values, strict=True)))
        return jnp.squeeze(jnp.asarray(given, float))

    examples = list(map(np.float64, sliders.values()))
    with jax.enable_x64(True):
        try:
            traced, output = jax.make_jaxpr(at, return_shape=True)(start, *examples)
        except (TypeError, ValueError, IndexError, KeyError) as error:
            remedy = "write it with jax.numpy for a point shaped like the start, with jnp.where in place of `if`"
            reason = str(error).partition("\n")[0]
            raise SceneError(owner, f"JAX cannot trace this function: {remedy}. {reason}") from error
        if output.shape:
            raise SceneError(owner, f"the function must give one number, not an array of shape {output.shape}.")
    return Traced(traced, tuple(sliders), start)


def _checked(owner: str, function: Traced, sliders: Sequence[float] = ()) -> Traced:
    """JAX would read the last entry in place of one past the end."""
    with jax.enable_x64(True):
        check = checkify.checkify(jaxpr_as_fun(function.traced), checkify.index_checks)
        misread = check(*jax.tree.leaves(function.first), *map(np.float64, sliders))[0].get()
    if misread:
        raise SceneError(owner, f"this reads more numbers than the start has: {misread.strip()}")
    return function


def add_function(function: Callable[..., Any], start: Any) -> str:
    """A bare function, given in place of a surface's name. It is named by what it computes, since two may be `f`."""
    title = re.sub(r"\W", "", getattr(function, "__name__", "function"))
    traced = _traced(title, function, start, {})
    with jax.enable_x64(True):
        code = jax.jit(lambda point: jax.jvp(lambda at: traced(at, {}), [point], [point])).lower(start).as_text()
    name = f"python:{title}:{hashlib.sha256(f'{code}{jax.tree.structure(start)}'.encode()).hexdigest()[:8]}"
    if name not in ADDED:
        _checked(title, traced)
        ADDED[name] = Entry(title, lambda: traced, group="Your surfaces", start=tuple(joined(start).tolist()))
    return name


def add_surface(
    name: str,
    function: Callable[..., Any],
    *,
    sliders: functions.Sliders | None = None,
    domain: Sequence[Sequence[float]] | None = None,
    start: Any = None,
    title: str | None = None,
    teaches: str | None = None,
    tex: str = "",
) -> str:
    """Offer a JAX function `function(x, y, **sliders)` as a surface. Gives `name`.

    A function of one argument gets the point whole, shaped like the `start`: a vector, a matrix or any pytree.
    Adding a name again replaces it.
    """
    if name in BUILT_IN or name in catalogue.surface_files():
        raise SceneError(name, f"{name!r} is a built-in surface. Give yours another name.")
    keys: dict[str, Any] = {"title": title or name, "teaches": teaches}
    if (first := own_start(function, start, list(sliders or ()))) is None:
        functions.add_surface(name, function, sliders=sliders, domain=domain, start=start, tex=tex, **keys)
        ADDED.pop(name, None)
        return name
    declared, spans = (
        checked_entry(name, sliders or {}, **keys),
        validated(SurfaceSpec, {"name": name, "domain": domain}),
    )
    defaults = {key: slider.default for key, slider in declared.params.items()}
    traced = _checked(name, _traced(name, function, first, defaults), list(defaults.values()))
    catalogue.ADDED.pop(name, None)
    ADDED[name] = Entry(
        declared.title,
        lambda: traced,
        tuple(slider.option(key) for key, slider in declared.params.items()),
        declared.group,
        declared.teaches,
        tex=(tex,) if tex else (),
        start=tuple(joined(first).tolist()),
        span=spans.domain[0] if spans.domain else None,
    )
    return name
