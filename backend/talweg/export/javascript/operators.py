"""The scalar operations of the generated code. Each has a fixed template, and NumPy's twin for constants."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import and_, or_, xor
from typing import Any

import numpy as np

# JavaScript's precedences. A sign counts as a sum, so that two never meet as `--`.
TERNARY, SUM, PRODUCT, ATOM = 2, 11, 12, 17


@dataclass(frozen=True, eq=False)
class Operator:
    template: str
    precedence: int
    # An operand of lower precedence is put in brackets.
    needs: tuple[int, ...]
    fold: Callable[..., Any] | None = None


def _infix(symbol: str, precedence: int, fold: Callable[..., Any]) -> Operator:
    return Operator(f"{{}}{symbol}{{}}", precedence, (precedence, precedence + 1), fold)


def call(name: str, fold: Callable[..., Any] | None = None, count: int = 1) -> Operator:
    return Operator(f"{name}({','.join(['{}'] * count)})", ATOM, (0,) * count, fold)


def _wrapping(dtype: Any) -> Callable[[float], Any]:
    return lambda value: np.float64(value).astype(np.int64).astype(dtype)


ADD, SUB = _infix("+", SUM, np.add), _infix("-", SUM, np.subtract)
MUL, DIV, REM = _infix("*", PRODUCT, np.multiply), _infix("/", PRODUCT, np.divide), _infix("%", PRODUCT, np.fmod)
LT, LE = _infix("<", 9, np.less), _infix("<=", 9, np.less_equal)
EQ, NE = _infix("==", 8, np.equal), _infix("!=", 8, np.not_equal)
AND, OR = _infix("&&", 4, np.logical_and), _infix("||", 3, np.logical_or)
NOT = Operator("!{}", 14, (14,), np.logical_not)
NEG = Operator("-{}", SUM, (14,), np.negative)
NUMBER = Operator("{}?1:0", TERNARY, (3,), float)
SELECT = Operator("{}?{}:{}", TERNARY, (3, TERNARY, TERNARY))
SAME = Operator("{}", 0, (0,))
LOAD = Operator("{}[{}]", ATOM, (0, 0))
MIN, MAX = call("Math.min", np.minimum, 2), call("Math.max", np.maximum, 2)
ABS, SIGN = call("Math.abs", np.abs), call("Math.sign", lambda value: np.copysign(np.sign(value), value))
TRUNC, FLOOR = call("Math.trunc", np.trunc), call("Math.floor", np.floor)
SQRT, EXP = call("Math.sqrt", np.sqrt), call("Math.exp", np.exp)
IMUL = call("Math.imul", lambda a, b: (int(a) * int(b) + 2**31) % 2**32 - 2**31, 2)
POW = call("$pow", np.power, 2)
ROUND_EVEN = call("$even", np.rint)

# What brings a double into each type. 64-bit integers stay doubles, and only lose the sign of zero.
NARROW = {
    "float32": call("Math.fround", np.float32),
    "int64": Operator("{}+0", SUM, (SUM,), lambda value: value + 0.0),
    "uint64": Operator("{}+0", SUM, (SUM,), lambda value: value + 0.0),
    "int32": Operator("{}|0", 5, (5,), _wrapping(np.int32)),
    "uint32": Operator("{}>>>0", 10, (10,), _wrapping(np.uint32)),
    "int16": Operator("{}<<16>>16", 10, (10,), _wrapping(np.int16)),
    "uint16": Operator("{}&65535", 7, (7,), _wrapping(np.uint16)),
    "int8": Operator("{}<<24>>24", 10, (10,), _wrapping(np.int8)),
    "uint8": Operator("{}&255", 7, (7,), _wrapping(np.uint8)),
}

_IN_MATH = ("sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan", "asinh", "acosh", "atanh")
_ALSO_IN_MATH = ("exp", "expm1", "log", "log2", "log1p", "sqrt", "cbrt", "floor", "ceil")

# Primitives that are one operator.
DIRECT = {
    **{name: call(f"Math.{name}", getattr(np, name)) for name in _IN_MATH + _ALSO_IN_MATH},
    **{name: call(f"${name}") for name in ("erf", "erfc", "lgamma", "digamma")},
    **{"add": ADD, "add_any": ADD, "sub": SUB, "neg": NEG, "lt": LT, "le": LE, "eq": EQ, "ne": NE, "pow": POW},
    "abs": ABS,
    "sign": SIGN,
    "atan2": call("Math.atan2", np.arctan2, 2),
    "is_finite": call("Number.isFinite", np.isfinite),
    "erf_inv": call("$probit"),
    "nextafter": call("$next", np.nextafter, 2),
}

# Those that are quicker where single precision is enough.
SINGLE = {"tanh": call("$tanh", np.tanh), "erf_inv": call("$giles"), "erfc": call("$tail")}
SINGLE |= {"exp": call("$exp", np.exp), "log1p": call("$logp", np.log1p)}


def _on_bits(symbol: str, precedence: int, fold: Callable[[int, int], int]) -> tuple[Operator, Operator]:
    def folded(a: float, b: float) -> int:
        return fold(int(a), int(b))

    return _infix(symbol, precedence, folded), Operator(
        f"Number(BigInt({{}}){symbol}BigInt({{}}))", ATOM, (0, 0), folded
    )


# For integers of up to 32 bits, and for longer ones.
BITWISE = {"and": _on_bits("&", 7, and_), "or": _on_bits("|", 5, or_), "xor": _on_bits("^", 6, xor)}
SHIFT_LEFT = _infix("<<", 10, lambda a, count: int(a) << int(count) % 32 & 2**32 - 1)
SHIFT_RIGHT = _infix(">>>", 10, lambda a, count: int(a) % 2**32 >> int(count) % 32)
