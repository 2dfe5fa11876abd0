"""The places where a Python with no JAX, such as a site's, has its own way to do the same work."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

Given = ParamSpec("Given")
Result = TypeVar("Result")
Replacement = TypeVar("Replacement", bound=Callable[..., Any])

_replacements: dict[Callable[..., Any], Callable[..., Any]] = {}


def replaceable(function: Callable[Given, Result]) -> Callable[Given, Result]:
    @wraps(function)
    def either(*args: Given.args, **keywords: Given.kwargs) -> Result:
        return _replacements.get(function, function)(*args, **keywords)

    return either


def replaces(original: Any) -> Callable[[Replacement], Replacement]:
    """From now on, calls of a `replaceable` function go to the one that this decorates."""

    def register(replacement: Replacement) -> Replacement:
        _replacements[original.__wrapped__] = replacement
        return replacement

    return register
