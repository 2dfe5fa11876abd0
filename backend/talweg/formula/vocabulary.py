"""The functions, constants and letters that a formula may name."""

import math
import re
import unicodedata
from typing import NamedTuple


class Function(NamedTuple):
    fewest: int = 1
    most: float = 1
    aliases: str = ""


FUNCTIONS = {
    **dict.fromkeys(["sin", "cos", "tan", "sec", "csc", "cot"], Function()),
    **dict.fromkeys(["sinh", "cosh", "tanh", "sech", "coth"], Function()),
    **dict.fromkeys(["exp", "expm1", "log1p", "log2", "log10", "sqrt", "cbrt", "square"], Function()),
    **dict.fromkeys(["floor", "round", "relu", "softplus"], Function()),
    "arcsin": Function(aliases="asin"),
    "arccos": Function(aliases="acos"),
    "arctan": Function(aliases="atan"),
    "arcsinh": Function(aliases="asinh arsinh"),
    "arccosh": Function(aliases="acosh arcosh"),
    "arctanh": Function(aliases="atanh artanh"),
    "ceil": Function(aliases="ceiling"),
    "abs": Function(aliases="fabs absolute"),
    "sign": Function(aliases="sgn"),
    "sigmoid": Function(aliases="expit logistic"),
    "radians": Function(aliases="deg2rad"),
    "log": Function(1, 2, "ln"),
    "atan2": Function(2, 2, "arctan2"),
    "hypot": Function(2, 2),
    "logaddexp": Function(2, 2),
    "mod": Function(2, 2),
    "pow": Function(2, 2, "power"),
    "max": Function(2, math.inf, "maximum"),
    "min": Function(2, math.inf, "minimum"),
    "clip": Function(3, 3, "clamp"),
    "where": Function(3, 3),
}
SPELLINGS = {spelling: name for name, f in FUNCTIONS.items() for spelling in [name, *f.aliases.split()]}
CONSTANTS = {"pi": math.pi, "e": math.e}


def _greek_name(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    return name.title() if letter.isupper() else name


# Only the letters that TeX has a command for: the others look like Latin ones.
GREEK_LETTERS = {letter: _greek_name(letter) for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"}
GREEK = frozenset(GREEK_LETTERS.values())
# Each is one name, even where its letters are names too.
WHOLE_WORDS = GREEK | {"eps", "lam"}


def split_subscript(name: str) -> tuple[str, str]:
    """`x1` and `x_1` are both ("x", "1"); `k_max` is ("k", "max"); `k` is ("k", "")."""
    match = re.fullmatch(r"([^\W\d_]+)(\d+)|([^_]+)_(.+)", name)
    return (match[1] or match[3], match[2] or match[4]) if match else (name, "")
