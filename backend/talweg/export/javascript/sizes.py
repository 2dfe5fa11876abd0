"""The length of an axis or an array: a number, or a JAX symbolic dimension that is given with each call."""

import re
from typing import Any

from jax.export import is_symbolic_dim

Size = Any
Shape = tuple[Size, ...]

# Arrays up to this size are held in local variables, and loops up to this length are unrolled.
SMALL = 12

_FUNCTIONS = {"max": "Math.max", "min": "Math.min", "floordiv": "$quotient", "mod": "$modulo"}


def is_small(size: Size) -> bool:
    return not is_symbolic_dim(size) and size <= SMALL


def dimensions_in(size: Size) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w*", str(size))) - _FUNCTIONS.keys()


def size_text(size: Size) -> str:
    """As a JavaScript operand, in which the dimension `n` is the variable `$_n`."""
    text = re.sub(r"[A-Za-z_]\w*", lambda name: _FUNCTIONS.get(name[0], f"$_{name[0]}"), str(size))
    text = re.sub(r"([$\w]+)\^(\d+)", r"(\1**\2)", text)
    return text if re.fullmatch(r"[$\w]+", text) else f"({text})"
