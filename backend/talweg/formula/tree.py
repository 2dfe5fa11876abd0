"""The tree that a formula is read into."""

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from .errors import MAX_DEPTH, MAX_SIZE, FormulaError
from .vocabulary import CONSTANTS

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_FOLDS: dict[str, Callable[..., float]] = {
    "sum": lambda *terms: sum(terms),
    "product": lambda *factors: math.prod(factors),
    "negative": operator.neg,
    "divide": operator.truediv,
    "pow": math.pow,
    "sqrt": math.sqrt,
    "exp": math.exp,
    "log": math.log,
}


@dataclass(frozen=True)
class Node:
    """An operation on `args`, or a leaf ("number", "constant", "size", "bounds" or "name") that holds `text`.

    An operation is a function's name, a comparison, "sum", "product", "negative", "divide",
    "series", "transpose", or a "matrix" of "row"s.
    """

    op: str
    args: tuple["Node", ...] = ()
    text: str = ""
    span: tuple[int, int] = field(default=(0, 0), compare=False, repr=False)
    depth: int = field(default=1, compare=False, repr=False)
    size: int = field(default=1, compare=False, repr=False)
    value: float | None = field(default=None, compare=False, repr=False)  # if it is plain arithmetic

    def walk(self) -> Iterator["Node"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def names(self) -> Iterator["Node"]:
        return (node for node in self.walk() if node.op == "name")

    def substitute(self, replace: Callable[["Node"], "Node"]) -> "Node":
        """This tree with each name replaced."""
        if not self.args:
            return replace(self) if self.op == "name" else self
        return apply(self.op, *[arg.substitute(replace) for arg in self.args], at=self.span)


def number(value: float, at: tuple[int, int]) -> Node:
    if math.isinf(value):
        raise FormulaError("This number is too large: the limit is about 1e308.", *at)
    if value < 0:
        return apply("negative", number(-value, at))
    return Node("number", text=repr(float(value)).removesuffix(".0"), span=at, value=float(value))


def constant(name: str, at: tuple[int, int]) -> Node:
    return Node("constant", text=name, span=at, value=CONSTANTS[name])


def apply(op: str, *args: Node, at: tuple[int, int] | None = None) -> Node:
    """Build an operation, refusing one that is past the limits or can never have a value."""
    spans = [arg.span for arg in args] + ([at] if at else [])
    start = min(position for position, _ in spans)
    at = start, max(position + length for position, length in spans) - start
    depth, size = 1 + max(arg.depth for arg in args), 1 + sum(arg.size for arg in args)
    if depth > MAX_DEPTH:
        raise FormulaError(f"This is nested more than {MAX_DEPTH} operations deep. Simplify it.", *at)
    if size > MAX_SIZE:
        raise FormulaError(f"This has more than {MAX_SIZE} operations. Use fewer terms.", *at)
    if op == "divide" and args[1].value == 0:
        raise FormulaError("This divides by zero.", *args[1].span)
    return Node(op, args, span=at, depth=depth, size=size, value=_fold(op, args, at))


def combine(op: str, parts: list[Node]) -> Node:
    return parts[0] if len(parts) == 1 else apply(op, *parts)


def odd_root(exponent: Node) -> Fraction | None:
    """The exponent, if it is written in whole numbers and has an odd denominator: such a power of -8 is real."""
    if exponent.value is None or not all(node.args or node.text.isdigit() for node in exponent.walk()):
        return None
    ratio = Fraction(exponent.value).limit_denominator(10_000)
    is_odd = ratio.denominator > 1 and ratio.denominator % 2 == 1
    return ratio if is_odd and math.isclose(ratio, exponent.value, rel_tol=1e-14) else None


def _fold(op: str, args: tuple[Node, ...], at: tuple[int, int]) -> float | None:
    values = [arg.value for arg in args]
    if op not in _FOLDS or None in values:
        return None
    sign = 1
    if op == "pow" and (base := values[0]) and base < 0 and (root := odd_root(args[1])):
        sign, values[0] = -1 if root.numerator % 2 else 1, -base
    try:
        value = sign * _FOLDS[op](*values)
    except OverflowError:
        value = math.inf
    except (ValueError, ZeroDivisionError):
        raise FormulaError("This has no value among the real numbers.", *at) from None
    if not math.isfinite(value):
        raise FormulaError("This number is too large: the limit is about 1e308.", *at)
    return value
