"""Array code that is written once, for the server and for exported pages.

On the server it gets NumPy arrays and runs as NumPy, with nothing to compile. On export it gets JAX tracers, and
the trace is translated. So it calls `xp` in place of `np`, changes no array in place, and never hands a value
to Python, as `if`, `min` and `float` would. A size may be a symbolic dimension.
"""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax.export import is_symbolic_dim

from talweg.core.stream import SLOW, Work

Given = ParamSpec("Given")
Result = TypeVar("Result")
_NOT_TRACED = frozenset((np.ndarray, np.float64, np.int64, np.bool_, int, float, bool, str))


def is_traced(*trees: Any) -> bool:
    if _NOT_TRACED.issuperset(map(type, trees)):
        return False
    return any(isinstance(leaf, jax.core.Tracer) or is_symbolic_dim(leaf) for leaf in jax.tree.leaves(trees))


class _Either:
    """A NumPy function or module, and its JAX twin for when an argument is traced."""

    def __init__(self, plain: Any, traced: Any) -> None:
        self._plain, self._traced = plain, traced

    def __getattr__(self, name: str) -> "_Either":
        setattr(self, name, both := _Either(getattr(self._plain, name), getattr(self._traced, name)))
        return both

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return (self._traced if is_traced(*args, *keywords.values()) else self._plain)(*args, **keywords)


if TYPE_CHECKING:
    xp = np
else:
    xp = _Either(np, jnp)


def plain(array: Any) -> Any:
    """As Python's numbers and tuples, which a message can hold."""
    if xp.ndim(array):
        return tuple(map(plain, array))
    return array if is_traced(array) else np.asarray(array).item()


def cached(most: int) -> Callable[[Callable[Given, Result]], Callable[Given, Result]]:
    """`lru_cache`, which traced calls pass by."""

    def decorate(function: Callable[Given, Result]) -> Callable[Given, Result]:
        remembering: Any = lru_cache(most)(function)
        traced: Any = function
        either: Any = wraps(function)(lambda *args: (traced if is_traced(*args) else remembering)(*args))
        return either

    return decorate


def apart(work: Callable[[], Result]) -> Result:
    """`work()`, which is translated to a function of its own. JavaScript engines do not optimise a very long one."""

    def apart() -> Result:
        return work()

    result: Result = jax.jit(apart)()
    return result


def first_rows(array: Any, count: Any) -> tuple[Any, Any]:
    """The first `count` rows, and a reduction's `where` for them. A traced count cannot cut, so it masks."""
    if is_traced(count):
        return array, (jnp.arange(len(array)) < count).reshape(-1, *[1] * (array.ndim - 1))
    return array[:count], True


def assigned(array: Any, index: Any, value: Any) -> Any:
    """The array after `array[index] = value`. The one that was given must not be used again."""
    if is_traced(array, index, value):
        return jnp.asarray(array).at[index].set(value)
    array[index] = value
    return array


def repeated(
    step: Callable[[Result], Result], state: Result, until: Callable[[Result], Any], turns: int
) -> Work[Result]:
    """A loop that yields `SLOW` once in every so many `turns`."""
    if is_traced(state):
        return jax.lax.while_loop(lambda at: ~until(at), step, state)
    done = 0
    while not until(state):
        if (done := done + 1) % turns == 0:
            yield SLOW
        state = step(state)
    return state
