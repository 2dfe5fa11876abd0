"""Text that would read as a product of sliders, but is more likely prose or a misspelt function."""

import difflib
import string
from collections.abc import Iterator

from lark import Token

from .brackets import OPERAND_STARTS
from .errors import CONSTRAINT, FormulaError, span
from .vocabulary import GREEK, SPELLINGS, split_subscript
from .words import Glossary

_SYMBOLS = {"plus": "+", "minus": "-", "times": "*", "divided": "/", "over": "/", "squared": "^2", "cubed": "^3"}
_PROSE = (
    "the of to is in on from that then when with given let equals find function minimize minimise maximize maximise"
)
_ADVICE = {
    **dict.fromkeys(_PROSE.split(), "Write the formula alone, such as x^2 + y^2."),
    **dict.fromkeys(["subjectto", "suchthat", "st", "constraint"], CONSTRAINT),
    "arc": "Write an inverse as one word, as in arctan.",
    **{word: f"Write {symbol}." for word, symbol in _SYMBOLS.items()},
}
# What other languages and notations call a function, or "" where there is no such function here.
_OTHER_NAMES = {
    **{"tg": "tan", "ctg": "cot", "arctg": "arctan", "sen": "sin", "cosec": "csc", "lg": "log10", "root": "sqrt"},
    **{"cosine": "cos", "tangent": "tan", "logarithm": "log"},
    **dict.fromkeys(["erf", "erfc", "sinc", "gelu", "elu", "silu", "softmax", "det", "trace", "grad"], ""),
}


def find_constraints(tokens: list[Token]) -> Iterator[FormulaError]:
    words = [part.lower() for part in tokens]
    for index, word in enumerate(tokens):
        if word == "where" and [part.type for part in tokens[index + 1 : index + 3]] == ["WORD", "COMPARE"]:
            yield FormulaError(CONSTRAINT, *span(word, tokens[index + 2]))
        for phrase in (["subject", "to"], ["such", "that"], ["s", ".", "t"]):
            if words[index : index + len(phrase)] == phrase:
                yield FormulaError(CONSTRAINT, *span(word, tokens[index + len(phrase) - 1]))


def find_slips(tokens: list[Token], glossary: Glossary) -> Iterator[FormulaError]:
    yield from find_constraints(tokens)
    for index, word in enumerate(tokens):
        ahead = tokens[index + 1 : index + 4]
        if word == "d" and ahead[:1] == ["/"] and ahead[1:2] in (["dx"], ["dy"]):
            yield FormulaError("Derivatives are not supported. Write the loss itself.", *span(word, ahead[1]))
        spelling = word.lower()
        if word.type not in ("WORD", "NAME") or split_subscript(word) in glossary.declared:
            continue
        if spelling in SPELLINGS or spelling in GREEK:
            continue
        is_product = word.type == "WORD" and bool(glossary.pieces(word))
        if spelling in _ADVICE and not is_product:
            yield FormulaError(f"“{word}” is not part of a formula. {_ADVICE[spelling]}", *span(word))
        if [part.type for part in ahead[:2]] == ["_POWER", "NUMBER"]:  # sni^2 x
            ahead = ahead[2:]
        has_argument = bool(ahead) and ahead[0].type in OPERAND_STARTS and ahead[0] not in ("if", "else", "and")
        meant = _meant(spelling) if has_argument else None
        if meant is None and spelling[-1] in "xy":  # snix
            meant = next((name for name in SPELLINGS if sorted(name) == sorted(spelling[:-1]) and not is_product), None)
        # Real products such as abx come close to short names, but few begin as exp does.
        if meant is not None and (meant == "exp" or not is_product):
            hint = f"Did you mean {meant}?" if meant else "Write it out with the functions that there are."
            yield FormulaError(f"“{word}” is not a known function. {hint} For a slider, write {word}*(…).", *span(word))


def _meant(word: str) -> str | None:
    """The function whose name differs from the word by the order of its letters, or by one of them."""
    if word in _OTHER_NAMES:
        return _OTHER_NAMES[word]
    if len(word) < 3 or not word.isalpha() or word in string.ascii_lowercase:
        return None

    def changes(name: str) -> int:
        if sorted(name) == sorted(word):
            return 0
        edits = difflib.SequenceMatcher(None, name, word).get_opcodes()
        return sum(max(end - start, last - first) for kind, start, end, first, last in edits if kind != "equal")

    closest = min((name for name in SPELLINGS if len(name) > 2 or word.startswith(name)), key=changes)
    return closest if changes(closest) <= 1 else None
