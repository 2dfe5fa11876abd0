"""Primitives that work on each element alone, with XLA's answers at the edges.

Single-precision arithmetic is done in doubles, which is quicker and no less exact. A value is rounded only where
that can decide something: when it is compared, made whole, converted or given back.
"""

from collections.abc import Callable, Mapping
from functools import partial, reduce
from typing import Any, NamedTuple

import jax
import numpy as np

from talweg.export.javascript import operators as op
from talweg.export.javascript.builder import Builder
from talweg.export.javascript.equations import Rule, Site
from talweg.export.javascript.statements import Value
from talweg.export.javascript.tensor import Index, Tensor


class Scalar(NamedTuple):
    """One element's operation: the last operand's type, the result's type and the primitive's parameters."""

    code: Builder
    source: Any
    dtype: Any
    params: Mapping[str, Any]

    def __call__(self, operator: op.Operator, *operands: Value | float) -> Value:
        return self.code.apply(operator, *operands)

    @property
    def whole(self) -> bool:
        return self.dtype.kind in "iu"

    @property
    def logical(self) -> bool:
        return self.dtype.kind == "b"

    def narrowed(self, value: Value) -> Value:
        return self(_NARROW[self.dtype], value) if self.whole else value


_NARROW = {np.dtype(name): operator for name, operator in op.NARROW.items()}


_DECIDING = {"lt", "le", "gt", "ge", "eq", "ne", "floor", "ceil", "round", "rem", "is_finite", "convert_element_type"}


def rounded(code: Builder, value: Value, dtype: Any) -> Value:
    return code.apply(_NARROW[dtype], value) if dtype == np.float32 else value


def _direct(operator: op.Operator, do: Scalar, *operands: Value) -> Value:
    return do.narrowed(do(operator, *operands))


def _add(do: Scalar, a: Value, b: Value) -> Value:
    return do(op.OR, a, b) if do.logical else _direct(op.ADD, do, a, b)


def _mul(do: Scalar, a: Value, b: Value) -> Value:
    if do.logical:
        return do(op.AND, a, b)
    return _direct(op.IMUL if do.whole and do.dtype.itemsize == 4 else op.MUL, do, a, b)


def _div(do: Scalar, a: Value, b: Value) -> Value:
    quotient = do(op.DIV, a, b)
    return do.narrowed(do(op.SELECT, do(op.EQ, b, 0), -1, do(op.TRUNC, quotient)) if do.whole else quotient)


def _rem(do: Scalar, a: Value, b: Value) -> Value:
    remainder = _direct(op.REM, do, a, b)
    return do(op.SELECT, do(op.EQ, b, 0), a, remainder) if do.whole else remainder


def _integer_pow(do: Scalar, base: Value) -> Value:
    exponent, power = abs(do.params["y"]), do.code.constant(1)
    while exponent:
        if exponent & 1:
            power = _mul(do, power, base)
        exponent >>= 1
        base = _mul(do, base, base)
    return _direct(op.DIV, do, do.code.constant(1), power) if do.params["y"] < 0 else power


def _polynomial(do: Scalar, x: Value, *coefficients: Value) -> Value:
    return reduce(lambda total, lower: _add(do, _mul(do, total, x), lower), reversed(coefficients))


def _round(do: Scalar, a: Value) -> Value:
    even = do(op.ROUND_EVEN, a)
    if do.params["rounding_method"] == jax.lax.RoundingMethod.TO_NEAREST_EVEN:
        return even
    tie = do(op.EQ, do(op.ABS, do(op.SUB, even, a)), 0.5)
    return do(op.SELECT, tie, do(op.ADD, a, do(op.MUL, do(op.SIGN, a), 0.5)), even)


def converted(do: Scalar, a: Value) -> Value:
    if do.source == do.dtype:
        return a
    if do.logical:
        return do(op.NE, a, 0)
    if do.source.kind == "b":
        return do(op.NUMBER, a)
    if do.whole and do.source.kind == "f":
        limits = np.iinfo(do.dtype)
        a = do(op.SELECT, do(op.EQ, a, a), do(op.TRUNC, do.code.clamp(a, limits.min, limits.max)), 0)
    return rounded(do.code, do.narrowed(a), do.dtype)


def _select_n(do: Scalar, which: Value, *cases: Value) -> Value:
    chosen = cases[-1]
    for place in reversed(range(len(cases) - 1)):
        later = which if len(cases) == 2 else do(op.LT, place, which)
        chosen = do(op.SELECT, later, chosen, cases[place])
    return chosen


def _bitwise(name: str, logical: op.Operator, do: Scalar, a: Value, b: Value) -> Value:
    return do(logical, a, b) if do.logical else _direct(op.BITWISE[name][do.dtype.itemsize > 4], do, a, b)


def _shift_left(do: Scalar, a: Value, count: Value) -> Value:
    is_long = do.dtype.itemsize > 4
    return _shifted(do, do(op.MUL, a, do(op.POW, 2, count)) if is_long else do(op.SHIFT_LEFT, a, count), count)


def _shift_right_logical(do: Scalar, a: Value, count: Value) -> Value:
    if do.dtype.itemsize > 4:
        return _shifted(do, _shift_right(do, a, count), count)
    unsigned = a if do.dtype.kind == "u" else do(_NARROW[np.dtype(f"u{do.dtype.itemsize}")], a)
    return _shifted(do, do(op.SHIFT_RIGHT, unsigned, count), count)


def _shifted(do: Scalar, bits: Value, count: Value) -> Value:
    within = do(op.AND, do(op.LE, 0, count), do(op.LT, count, 8 * do.dtype.itemsize))
    return do(op.SELECT, within, do.narrowed(bits), 0)


def _shift_right(do: Scalar, a: Value, count: Value) -> Value:
    count = do(op.SELECT, do(op.LT, count, 0), 64, do(op.MIN, count, 64))
    return do(op.FLOOR, do(op.DIV, a, do(op.POW, 2, count)))


def _total_order(strict: bool, do: Scalar, a: Value, b: Value) -> Value:
    """A comparison in which NaN is the largest value."""
    b_missing = do(op.NE, b, b)
    by_nan = do(op.AND, b_missing, do(op.EQ, a, a)) if strict else b_missing
    return do(op.OR, do(op.LT if strict else op.LE, a, b), by_nan)


SCALAR_RULES: dict[str, Callable[..., Value]] = {
    **{name: partial(_direct, operator) for name, operator in op.DIRECT.items()},
    **{name: partial(_bitwise, name, logical) for name, logical in (("and", op.AND), ("or", op.OR), ("xor", op.NE))},
    **dict.fromkeys(("copy", "stop_gradient", "name", "sharding_constraint", "reshard"), lambda do, a: a),
    "add": _add,
    "mul": _mul,
    "div": _div,
    "rem": _rem,
    "integer_pow": _integer_pow,
    "polynomial": _polynomial,
    "fmuladd": lambda do, a, b, c: _add(do, _mul(do, a, b), c),
    "round": _round,
    "convert_element_type": converted,
    "select_n": _select_n,
    "shift_left": _shift_left,
    "shift_right_logical": _shift_right_logical,
    "shift_right_arithmetic": _shift_right,
    "lt_to": partial(_total_order, True),
    "le_to": partial(_total_order, False),
    "gt": lambda do, a, b: do(op.LT, b, a),
    "ge": lambda do, a, b: do(op.LE, b, a),
    "min": lambda do, a, b: do(op.AND if do.logical else op.MIN, a, b),
    "max": lambda do, a, b: do(op.OR if do.logical else op.MAX, a, b),
    "not": lambda do, a: do(op.NOT, a) if do.logical else do.narrowed(do(op.SUB, -1, a)),
    "clamp": lambda do, low, a, high: do.code.clamp(a, low, high),
    "square": lambda do, a: _mul(do, a, a),
    "rsqrt": lambda do, a: do(op.DIV, 1, do(op.SQRT, a)),
    "exp2": lambda do, a: do(op.POW, 2, a),
    "one_minus_square": lambda do, a: _mul(do, do(op.ADD, 1, a), do(op.SUB, 1, a)),
    "logistic": lambda do, a: do(op.DIV, 1, do(op.ADD, 1, do(op.EXP, do(op.NEG, a)))),
}


def _mapped(site: Site, *operands: Tensor) -> Tensor:
    rule, zero = SCALAR_RULES[site.primitive], site.code.constant(0)
    do = Scalar(site.code, operands[-1].dtype, site.avals[0].dtype, site.params)
    if do.dtype == np.float32 and site.primitive in op.SINGLE:
        rule = partial(_direct, op.SINGLE[site.primitive])

    def element(index: Index) -> Value:
        # An operand may be a scalar, or have length one along an axis.
        places = (tuple(zero if n == 1 else i for n, i in zip(each.shape, index, strict=False)) for each in operands)
        values = [each.at(place) for each, place in zip(operands, places, strict=True)]
        # Rounding changes no sign.
        if site.primitive in _DECIDING and zero not in values:
            values = [rounded(site.code, value, do.source) for value in values]
        return rule(do, *values)

    return site.result(element)


RULES: dict[str, Rule] = dict.fromkeys(SCALAR_RULES, _mapped)
