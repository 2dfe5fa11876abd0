"""The grammar of one expression, from tokens to a tree."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from lark import Lark, Token, UnexpectedToken
from lark.lexer import Lexer

from .build import Builder
from .errors import FormulaError, span
from .scan import token
from .statements import DECIMAL_COMMA, is_decimal_comma
from .tree import Node

# Where a rule could end or go on, it goes on: sin(x) is a call, and a series takes the whole term.
_GRAMMAR = """
?start: expression
?expression: condition
    | condition _IF condition _ELSE expression -> conditional
    | sum _OVER sum -> fraction
?condition: comparison (_AND comparison)*
?comparison: sum (COMPARE sum)*
?sum: term (SIGN term)*
term: chain (TIMES chain)*
chain: SIGN* factor+
?factor: angle
    | angle _POWER exponent -> power
    | head
    | SERIES term -> series
?exponent: factor | SIGN exponent -> signed
?angle: atom | atom DEGREES | atom TRANSPOSE -> transpose
?atom: NUMBER -> number
    | NAME -> name
    | CONSTANT -> constant
    | _OPEN expression _CLOSE
    | _ABS expression _END_ABS -> absolute
    | ROUND expression _END_ROUND -> rounded
    | head _OPEN expression (_COMMA expression)* _CLOSE -> call
    | _FRACTION atom atom -> fraction
    | _ROOT atom atom -> root
    | _CASES row (_ROW row)* _ROW? _END_CASES -> cases
    | _MATRIX entries (_ROW entries)* _ROW? _END_MATRIX -> matrix
entries: expression (_CELL expression)*
head: (FUNCTION | LOG_BASE) (_POWER exponent)?
row: expression _CELL expression?

%declare NUMBER NAME CONSTANT FUNCTION LOG_BASE SERIES SIGN TIMES COMPARE DEGREES ROUND
%declare _POWER _OPEN _CLOSE _ABS _END_ABS _END_ROUND _COMMA _FRACTION _OVER _ROOT
%declare _IF _ELSE _AND _CASES _END_CASES _ROW _CELL _MATRIX _END_MATRIX TRANSPOSE
"""


class _Scanned(Lexer):
    """Stands in for Lark's lexer: the tokens are fed to the parser ready-made."""

    def __init__(self, configuration: Any) -> None:
        pass

    def lex(self, lexer_state: Any, parser_state: Any = None) -> Iterator[Token]:
        return iter(())


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer=_Scanned, transformer=Builder())


def read_expression(tokens: list[Token], text: str) -> Node:
    tokens = _fraction_digits(tokens)
    parser = _parser().parse_interactive("")
    for index, current in enumerate(tokens):
        _check_numbers_apart(tokens, index)
        try:
            parser.feed_token(current)
        except UnexpectedToken:
            raise _unexpected(tokens, index, text) from None
    try:
        tree: Node = parser.feed_eof(tokens[-1])
    except UnexpectedToken as error:
        missing = "“else” and a value" if "_ELSE" in error.expected else "a number or a name"
        message = f"The formula stops short after “{_typed(tokens[-1], text)}”. Add {missing}."
        raise FormulaError(message, *span(tokens[-1])) from None
    return tree


def _fraction_digits(tokens: list[Token]) -> list[Token]:
    r"""In LaTeX, \frac12 is a half."""
    result: list[Token] = []
    for current in tokens:
        if result and result[-1].type == "_FRACTION" and re.fullmatch(r"\d\d?", current):
            for digit in current:
                parts = ("_OPEN", "{"), ("NUMBER", digit), ("_CLOSE", "}")
                result += [token(kind, value, current) for kind, value in parts]
        else:
            result.append(current)
    return result


def _check_numbers_apart(tokens: list[Token], index: int) -> None:
    """`1 000` and `1.2.3` are not products, though `sin^2 3x` is fine."""
    kinds = [part.type for part in tokens[max(index - 2, 0) : index + 1]]
    if kinds[-2:] == ["NUMBER", "NUMBER"] and (kinds[0] != "_POWER" or tokens[index].startswith(".")):
        message = "Two numbers stand side by side. Join them into one, or put * between them."
        raise FormulaError(message, *span(tokens[index - 1], tokens[index]))


def _typed(part: Token, text: str) -> str:
    return text[part.start_pos : part.end_pos]


def _unexpected(tokens: list[Token], index: int, text: str) -> FormulaError:
    current = tokens[index]
    shown = _typed(current, text)
    if is_decimal_comma(tokens, index) or tokens[max(index - 1, 0) : index + 2] == ["{", ",", "}"]:
        message = DECIMAL_COMMA
    elif current.type == "_COMMA":
        message = "A comma belongs between the arguments of a function, as in max(x, y)."
    elif current.type == "EQUALS":
        message = "“=” belongs after a name such as f(x, y), outside all brackets. To compare, write ==."
    elif current.type in ("STOP", "COLON", "SEMICOLON", "DOTS", "DEGREES", "_ELSE", "_CELL", "_ROW"):
        message = f"“{shown}” has no meaning here. Remove it."
    else:
        message = f"Something is missing before “{shown}”. Add a number or a name, or remove “{shown}”."
    return FormulaError(message, *span(current))
