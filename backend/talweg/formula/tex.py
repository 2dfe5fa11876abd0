"""A tree as TeX, with the brackets that it needs and no others."""

import itertools
import re

from .series import bounds
from .tree import COMPARISONS, Node
from .vocabulary import GREEK, split_subscript
from .words import AMBIGUOUS_CALLS

_COMPARISON, _SUM, _PRODUCT, _FRACTION, _POWER, _ATOM = range(6)
_SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "==": "="}
_COMMANDS = {
    **{name: "\\" + name for name in ("sin", "cos", "tan", "sec", "csc", "cot", "exp", "max", "min")},
    **{name: "\\" + name for name in ("sinh", "cosh", "tanh", "coth", "arcsin", "arccos", "arctan")},
    **{"log": r"\ln", "log2": r"\log_{2}", "log10": r"\log_{10}"},
}
_ENCLOSURES = {
    "sqrt": r"\sqrt{%s}",
    "cbrt": r"\sqrt[3]{%s}",
    "abs": r"\left|%s\right|",
    "floor": r"\left\lfloor %s\right\rfloor",
    "ceil": r"\left\lceil %s\right\rceil",
}


def name_tex(name: str) -> str:
    """`theta_1` as a Greek letter with a subscript, `width` as an upright word."""
    stem, subscript = split_subscript(name)
    if subscript and len(stem) > 1 and stem not in GREEK and not subscript.isdigit():
        return _word(name)
    return _word(stem) + (f"_{{{_word(subscript)}}}" if subscript else "")


def _word(word: str) -> str:
    if word in GREEK or word == "ell":
        return "\\" + word
    if word.isascii() and (word.isdigit() or re.fullmatch(r"[A-Za-z](?:[+-]\d+)?", word)):
        return word
    escaped = re.sub(r"[^\w ]", "", word).replace("_", r"\_")
    return rf"\mathrm{{{escaped}}}" if word.isascii() else rf"\text{{{escaped}}}"


def to_tex(node: Node, at_least: int = _COMPARISON) -> str:
    """The node's TeX, in brackets if it binds less tightly than `at_least`."""
    tex, strength = _typeset(node)
    return tex if strength >= at_least else _brackets(tex)


def _brackets(tex: str) -> str:
    is_tall = any(mark in tex for mark in (r"\frac", r"\left(", r"\sqrt", r"\begin", "("))
    return rf"\left({tex}\right)" if is_tall else f"({tex})"


def _typeset(node: Node) -> tuple[str, int]:
    match node.op, node.args:
        case "number", _:
            digits, _, exponent = node.text.partition("e")
            if not exponent:
                return digits, _ATOM
            power = f"10^{{{int(exponent)}}}"
            return (power, _POWER) if digits == "1" else (rf"{digits} \times {power}", _PRODUCT)
        case "name" | "constant" | "size", _:
            return name_tex(node.text), _ATOM
        case "sum", (first, *rest):
            terms = [to_tex(first, _SUM if first.op == "negative" else _PRODUCT), *map(_later_term, rest)]
            return " ".join(terms), _SUM
        case "negative", (inner,):
            return "-" + to_tex(inner, _PRODUCT), _SUM
        case "product", factors:
            return _product(factors), _PRODUCT
        case "divide", (above, below):
            return rf"\frac{{{to_tex(above)}}}{{{to_tex(below)}}}", _FRACTION
        case "pow", (base, exponent):
            return _power(base, exponent), _POWER
        case "radians", (inner,):
            return to_tex(inner, _ATOM) + r"^{\circ}", _POWER
        case "log", (inner, base):
            if base.op in ("number", "name", "constant") and base.text.isalnum():
                return rf"\log_{{{to_tex(base)}}}{_brackets(to_tex(inner))}", _POWER
            return rf"\frac{{\ln{_brackets(to_tex(inner))}}}{{\ln{_brackets(to_tex(base))}}}", _FRACTION
        case "transpose", (inner,):
            return to_tex(inner, _ATOM) + r"^{\top}", _POWER
        case "matrix", rows:
            entries = r" \\ ".join(" & ".join(map(to_tex, row.args)) for row in rows)
            return rf"\begin{{pmatrix}} {entries} \end{{pmatrix}}", _ATOM
        case "series", (_, term):
            parts = bounds(node)
            last = (parts["last"] or parts["size"] or "n") + (parts["offset"] or "")
            limits = f"_{{{parts['index']}={parts['first'] or 1}}}^{{{last}}}"
            return f"\\{parts['kind']}{limits} {to_tex(term, _PRODUCT)}", _PRODUCT
        case "where", _:
            return _cases(node), _FRACTION
        case op, (left, right) if op in COMPARISONS:
            return f"{to_tex(left, _SUM)} {_SIGNS.get(op, op)} {to_tex(right, _SUM)}", _COMPARISON
        case op, (inner,) if op in _ENCLOSURES:
            return _ENCLOSURES[op] % to_tex(inner), _POWER if op in ("sqrt", "cbrt") else _ATOM
    return _call(node), _POWER


def _call(node: Node, power: str = "") -> str:
    command = _COMMANDS.get(node.op, rf"\operatorname{{{node.op}}}")
    return command + power + _brackets(", ".join(map(to_tex, node.args)))


def _later_term(term: Node) -> str:
    sign, inner = ("-", term.args[0]) if term.op == "negative" else ("+", term)
    return f"{sign} {to_tex(inner, _PRODUCT)}"


def _power(base: Node, exponent: Node) -> str:
    power = f"^{{{to_tex(exponent)}}}"
    if base.op in ("sin", "cos", "tan", "sinh", "cosh", "tanh") and exponent.text.isdigit():
        return _call(base, power)
    return to_tex(base, _ATOM) + power


def _product(factors: tuple[Node, ...]) -> str:
    parts = [to_tex(factors[0], _PRODUCT)]
    for before, factor in itertools.pairwise(factors):
        tex = to_tex(factor, _PRODUCT)
        is_word = before.op == "name" and parts[-1].startswith((r"\mathrm", r"\text"))
        looks_called = before.text in AMBIGUOUS_CALLS and tex.startswith(("(", r"\left("))
        looks_mixed = before.op == "number" and tex.startswith(r"\frac")
        needs_dot = tex[0].isdigit() or is_word or looks_called or looks_mixed or before.op == "product"
        parts += [r"\cdot", tex] if needs_dot else [r"\,", tex] if tex.startswith(r"\mathrm") else [tex]
    return " ".join(parts)


def _cases(node: Node) -> str:
    rows, rest = [], [node]
    while rest and rest[0].op == "where":
        test, value, *rest = rest[0].args
        rows.append(rf"{to_tex(value)} & \text{{if }} {to_tex(test)}")
    rows += [rf"{to_tex(value)} & \text{{otherwise}}" for value in rest]
    return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
