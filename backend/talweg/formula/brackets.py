"""Pair the brackets, and settle the tokens whose meaning depends on them."""

from lark import Token

from .errors import MAX_NESTING, FormulaError, span
from .scan import token

OPENERS = {"_OPEN", "_ABS", "ROUND", "_CASES", "_MATRIX"}
CLOSERS = {"_CLOSE", "_END_ABS", "_END_ROUND", "_END_CASES", "_END_MATRIX"}
NAMES = {"WORD", "NAME", "QUALIFIED", "UNKNOWN"}
OPERAND_STARTS = OPENERS | NAMES | {"NUMBER", "_FRACTION", "_ROOT", "SERIES", "BAR"}
OPERAND_ENDS = CLOSERS | NAMES | {"NUMBER", "DEGREES", "TRANSPOSE"}

_PARTNERS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", "|": "|"}
_PARTNERS |= {r"\lfloor": r"\rfloor", r"\lceil": r"\rceil", r"\begin{cases}": r"\end{cases}"}
_MARKS = {"_ABS": "|", "_END_ABS": "|", "_CASES": r"\begin{cases}", "_END_CASES": r"\end{cases}"}
_MARKS |= {"_MATRIX": r"\begin{pmatrix}", "_END_MATRIX": r"\end{pmatrix}"}
_PARTNERS[_MARKS["_MATRIX"]] = _MARKS["_END_MATRIX"]
_TABLES = {"_CASES", "_MATRIX"}
_CASE_WORDS = {"if", "for", "when", "otherwise", "else"}


def pair_brackets(tokens: list[Token], *, aligned: bool) -> list[Token]:
    """Tokens with every bar made an opener or a closer. `aligned` says that & is LaTeX's layout."""
    paired: list[Token] = []
    opened: list[Token] = []
    closing = _closing_bars(tokens)
    for index, current in enumerate(tokens):
        inside = opened[-1].type if opened else ""
        if current.type == "BAR":
            current = token("_END_ABS" if index in closing else "_ABS", "|", current)
        elif inside == "_CASES" and (current.type in ("_COMMA", "STOP") or current in _CASE_WORDS):
            continue
        elif current == "&" and aligned:
            if inside not in _TABLES:
                continue
            current = token("_CELL", "&", current)
        elif opened and (current.type == "NEWLINE" or (current.type == "_ROW" and inside not in _TABLES)):
            continue
        current = token(current.type, _MARKS.get(current.type, current), current)
        if current.type in OPENERS:
            opened.append(current)
            if len(opened) > MAX_NESTING:
                message = f"Brackets may be nested at most {MAX_NESTING} deep. Name a part with “where”."
                raise FormulaError(message, *span(current))
        elif current.type in CLOSERS:
            _close(opened, current)
        paired.append(current)
    if opened:
        message = f"This “{opened[-1]}” is never closed. Add “{_PARTNERS[opened[-1]]}”."
        raise FormulaError(message, *span(opened[-1]))
    return paired


def depths(tokens: list[Token]) -> list[int]:
    """How many brackets surround each token. A bracket does not surround itself."""
    depth, found = 0, []
    for current in tokens:
        depth -= current.type in CLOSERS
        found.append(depth)
        depth += current.type in OPENERS
    return found


def _close(opened: list[Token], closer: Token) -> None:
    if not opened:
        raise FormulaError(f"This “{closer}” closes nothing. Remove it, or open it earlier.", *span(closer))
    opener = opened.pop()
    if _PARTNERS[opener] != closer:
        message = f"“{opener}” is still open here. Close it with “{_PARTNERS[opener]}”."
        raise FormulaError(message, *span(closer))


def _closing_bars(tokens: list[Token]) -> set[int]:
    """The indices of the bars that close. Bars pair up within one pair of brackets."""
    groups: dict[int, list[int]] = {}
    openers = [-1]
    for index, current in enumerate(tokens):
        if current.type in OPENERS:
            openers.append(index)
        elif current.type in CLOSERS and len(openers) > 1:
            openers.pop()
        elif current.type == "BAR":
            groups.setdefault(openers[-1], []).append(index)
    kinds = [current.type for current in tokens] + [""]
    return {index for bars in groups.values() for index in _likeliest_closers(bars, kinds)}


def _likeliest_closers(bars: list[int], kinds: list[str]) -> list[int]:
    """The least odd way to pair the bars: |2|x| - 1| is not |2| x |-1|, but |x||y| is a product."""
    # For each (bars open, whether the last one closed): the oddness, and the closers as a bit set.
    readings = {(0, False): (0, 0)}
    for count, index in enumerate(bars):
        following, extended = kinds[index + 1], []
        for (depth, closed), (oddness, closers) in readings.items():
            after_operand = closed if kinds[index - 1] == "BAR" else kinds[index - 1] in OPERAND_ENDS
            if depth and after_operand:
                extended.append((oddness, closers | 1 << count, (depth - 1, True)))
            if following not in OPERAND_STARTS and following != "SIGN":
                oddness += 100
            elif after_operand:
                oddness += 2 * (following == "SIGN") + bool(depth) * (3 if following == "BAR" else 1)
            extended.append((oddness, closers, (min(depth + 1, MAX_NESTING + 1), False)))
        readings = {state: (oddness, closers) for oddness, closers, state in sorted(extended, reverse=True)}
    _, closers = readings[min(readings, key=lambda state: (state[0], readings[state]))]
    return [index for count, index in enumerate(bars) if closers >> count & 1]
