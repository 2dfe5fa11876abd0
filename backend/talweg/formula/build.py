"""What each rule of the grammar means: products without a sign, functions without brackets, series."""

import re
from dataclasses import dataclass
from typing import Any

from lark import Token, Transformer, v_args

from .errors import FormulaError, span
from .series import SERIES
from .tree import Node, apply, combine, constant, number
from .vocabulary import CONSTANTS, FUNCTIONS


def series_parts(series: Token) -> re.Match[str]:
    parts = SERIES.fullmatch(re.sub(r"\s", "", series))
    if not parts:
        raise FormulaError(r"Give this whole-number bounds, as in \sum_{i=1}^{2}.", *span(series))
    return parts


@dataclass(frozen=True)
class Head:
    """A function that waits for its argument, with the power of `sin^2`."""

    word: Token
    exponent: Node | None

    def __call__(self, *args: Node) -> Node:
        name, exponent, at = str(self.word), self.exponent, span(self.word)
        if self.word.type == "LOG_BASE":
            name, args = "log", (*args, _leaf(name, at))
        if exponent and exponent.value == -1:
            if "arc" + name not in FUNCTIONS:
                raise FormulaError(f"{name}^-1 is ambiguous. Write 1/{name}(…), or name the inverse.", *at)
            name, exponent = "arc" + name, None
        fewest, most, _ = FUNCTIONS[name]
        if not fewest <= len(args) <= most:
            example = ", ".join(["x > 0" if name == "where" else "x", "y", "1"][:fewest])
            count = f"{'at least ' * (most > 3)}{fewest} argument{'s' * (fewest > 1)}"
            raise FormulaError(f"{name} takes {count}, as in {name}({example}). Decimals take a point.", *at)
        if name == "square":
            name, args = "pow", (*args, number(2, at))
        call = apply(name, *args, at=at)
        return apply("pow", call, exponent) if exponent else call


def _leaf(text: str, at: tuple[int, int]) -> Node:
    if text.isdecimal():
        return number(float(text), at)
    return constant(text, at) if text in CONSTANTS else Node("name", text=text, span=at)


def _operand(factor: Node | Head) -> Node:
    if isinstance(factor, Head):
        name = "log" if factor.word.type == "LOG_BASE" else factor.word
        raise FormulaError(f"{name} needs an argument in brackets, as in {name}(x).", *span(factor.word))
    return factor


def _continues(argument: list[Node], factor: Node) -> bool:
    """`cos 2πx` and `sin 2(x + y)` take it all; `sin x cos y` and `sin x (1 + y)` stop after x."""
    if factor.op == "pow" and factor.args[0].op != "constant":
        factor = factor.args[0]
    if factor.op in ("name", "number", "constant"):
        return True
    is_call = factor.op in FUNCTIONS and factor.op not in ("sqrt", "abs")
    return not is_call and all(part.value is not None for part in argument)


def _apply_heads(factors: list[Node | Head]) -> list[Node]:
    """Give each function without brackets its argument, from the right."""
    done: list[Node] = []
    for factor in reversed(factors):
        if isinstance(factor, Head) and done:
            argument = [done.pop()]
            while done and factor.word not in ("sqrt", "cbrt") and _continues(argument, done[-1]):
                argument.append(done.pop())
            factor = factor(combine("product", argument))
        done.append(_operand(factor))
    return done[::-1]


@v_args(inline=True)
class Builder(Transformer[Token, Node]):
    def number(self, digits: Token) -> Node:
        return number(float(digits), span(digits))

    def name(self, word: Token) -> Node:
        return Node("name", text=str(word), span=span(word))

    def constant(self, word: Token) -> Node:
        return constant(str(word), span(word))

    def head(self, word: Token, exponent: Node | Head | None = None) -> Head:
        return Head(word, _operand(exponent) if exponent else None)

    def call(self, head: Head, *args: Node) -> Node:
        return head(*args)

    def absolute(self, inner: Node) -> Node:
        return apply("abs", inner)

    def rounded(self, bracket: Token, inner: Node) -> Node:
        return apply(bracket.removeprefix(r"\l"), inner)

    def fraction(self, above: Node, below: Node) -> Node:
        return apply("divide", above, below)

    def root(self, degree: Node, inner: Node) -> Node:
        if degree.value in (2, 3):
            return apply("sqrt" if degree.value == 2 else "cbrt", inner)
        return apply("pow", inner, apply("divide", number(1, degree.span), degree))

    def transpose(self, inner: Node, sign: Token) -> Node:
        return apply("transpose", inner, at=span(sign))

    def entries(self, *cells: Node) -> Node:
        return apply("row", *cells)

    def matrix(self, *rows: Node) -> Node:
        for row in rows:
            if len(row.args) != len(rows[0].args):
                raise FormulaError("Give every row of a matrix the same number of entries.", *row.span)
        return apply("matrix", *rows)

    def angle(self, inner: Node, sign: Token) -> Node:
        return apply("radians", inner, at=span(sign))

    def power(self, base: Node, exponent: Node | Head) -> Node:
        return apply("pow", base, _operand(exponent))

    def signed(self, sign: Token, inner: Node | Head) -> Node:
        return apply("negative", _operand(inner), at=span(sign)) if sign == "-" else _operand(inner)

    def chain(self, *parts: Any) -> tuple[bool, list[Node]]:
        """Whether the factors are negated, and the factors."""
        signs = [str(part) for part in parts if isinstance(part, Token)]
        return signs.count("-") % 2 == 1, _apply_heads(list(parts[len(signs) :]))

    def term(self, first: tuple[bool, list[Node]], *rest: Any) -> Node:
        """Products and quotients go from left to right, written or not: 1/2x is half of x."""
        negated, factors = first
        for operator, (minus, (operand, *others)) in zip(rest[::2], rest[1::2], strict=True):
            operand = apply("negative", operand) if minus else operand
            if operator == "*":
                factors += [operand, *others]
                continue
            left = combine("product", factors)
            if negated and operator != "/":  # -x % 3 is (-x) % 3, as in Python
                left, negated = apply("negative", left), False
            quotient = apply("mod" if operator == "%" else "divide", left, operand)
            factors = [apply("floor", quotient) if operator == "//" else quotient, *others]
        product = combine("product", factors)
        return apply("negative", product) if negated else product

    def sum(self, first: Node, *rest: Any) -> Node:
        return apply("sum", first, *map(self.signed, rest[::2], rest[1::2]))

    def comparison(self, *parts: Any) -> Node:
        links = zip(parts[1::2], parts[::2], parts[2::2], strict=False)
        return combine("product", [apply(str(sign), left, right) for sign, left, right in links])

    def condition(self, *tests: Node) -> Node:
        return apply("product", *tests)

    def conditional(self, then: Node, test: Node, otherwise: Node) -> Node:
        return apply("where", test, then, otherwise)

    def row(self, value: Node, test: Node | None = None) -> tuple[Node, Node | None]:
        return value, test

    def cases(self, *rows: tuple[Node, Node | None]) -> Node:
        rest: list[Node] = []
        for value, test in reversed(rows):
            if rest and not test:
                raise FormulaError("Only the last case can go without a condition.", *value.span)
            rest = [apply("where", test, value, *rest) if test else value]
        return rest[0]

    def series(self, series: Token, body: Node) -> Node:
        return apply("series", Node("bounds", text=series_parts(series)[0], span=span(series)), body)
