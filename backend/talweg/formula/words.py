"""Decide what each word is: a function, a constant, a name, or several run together as in `2axy`."""

import difflib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

from lark import Token

from .brackets import NAMES
from .errors import FormulaError, span
from .scan import token
from .vocabulary import CONSTANTS, GREEK, SPELLINGS, WHOLE_WORDS, split_subscript

_KEYWORDS = {"if": "_IF", "else": "_ELSE", "and": "_AND"}
_UNSUPPORTED = {
    **dict.fromkeys(["sum", "mean", "prod", "dot", "array"], "Write the terms out, as in x^2 + y^2."),
    **dict.fromkeys(["norm", "lVert", "Vert"], "Write a norm out, as in sqrt(x^2 + y^2)."),
    **dict.fromkeys(["or", "not"], "Use a comparison, such as max(x, y) > 0."),
    **dict.fromkeys(["inf", "infty", "nan"], "Use a finite number."),
    **dict.fromkeys(["for", "import", "def", "otherwise"], "Write one expression, such as x^2 + y^2."),
}
# Letters that are as often a function as a coefficient.
AMBIGUOUS_CALLS = {"sigma": "sigmoid(…) for the logistic function, or ", "gamma": "", "Gamma": ""}


@dataclass(frozen=True)
class Glossary:
    """What one formula's words can be made of."""

    declared: frozenset[tuple[str, str]]  # columns, arguments and definitions
    seen: frozenset[tuple[str, str]]  # letters that stand alone somewhere
    is_code: bool  # in code, cx is one name and not c times x

    @classmethod
    def of(cls, tokens: list[Token], declared: Iterable[str], *, is_code: bool) -> "Glossary":
        names = {split_subscript(part) for part in tokens if part.type in NAMES}
        letters = {(letter, "") for part in tokens if part.type == "SERIES" for letter in re.findall(r"\b\w\b", part)}
        seen = {name for name in names if len(name[0]) == 1} | letters
        return cls(frozenset(map(split_subscript, declared)), frozenset(seen), is_code)

    def classify(self, tokens: list[Token]) -> list[Token]:
        """The tokens, with every word replaced by those that the grammar knows."""
        result: list[Token] = []
        for index, current in enumerate(tokens):
            if current.type == "STOP" and index and tokens[index - 1].type in NAMES:
                message = "A dot has no meaning after a name. Write * to multiply, or np.sin(x) to call."
                raise FormulaError(message, *span(current, tokens[min(index + 1, len(tokens) - 1)]))
            if current.type in NAMES:
                result += self._word(current, called=tokens[index + 1 : index + 2] == ["("])
            else:
                result.append(current)
        return result

    def _word(self, word: Token, *, called: bool) -> Iterator[Token]:
        stem, subscript = split_subscript(word)
        if word.type != "QUALIFIED" and (stem, subscript) in self.declared:
            yield token("NAME", word, word)
        elif word in _KEYWORDS:
            yield token(_KEYWORDS[word], word, word)
        elif word.lower() in SPELLINGS:
            yield token("FUNCTION", SPELLINGS[word.lower()], word)
        elif stem.lower() == "log" and "_" in word and subscript.isalnum():
            base, rest = re.findall(r"(\d+|.+)(.*)", subscript)[0]
            yield token("LOG_BASE", base, word)
            yield from self._word(token("WORD", rest, word), called=called) if rest else ()
        elif word in CONSTANTS or word in ("PI", "Pi") or (word.type, str(word)) == ("QUALIFIED", "E"):
            yield token("CONSTANT", word.lower(), word)
        elif word.type in ("QUALIFIED", "UNKNOWN") or word in _UNSUPPORTED:
            raise _unknown(word)
        elif called and word in AMBIGUOUS_CALLS:
            message = f"“{word}(…)” could be a function or a product. Write {AMBIGUOUS_CALLS[word]}"
            raise FormulaError(f"{message}{word}*(…) to multiply.", *span(word))
        elif (len(stem) == 1 and re.fullmatch(r"[\d+-]*|[^\d]*|\w[+-]\d+", subscript)) or stem in WHOLE_WORDS:
            yield token("NAME", word, word)
        elif word.type == "WORD" and (pieces := self.pieces(word)):
            yield from self._split(word, pieces)
        elif called:
            raise _unknown(word)
        else:
            yield token("NAME", word, word)

    def _split(self, word: Token, pieces: tuple[str, ...]) -> Iterator[Token]:
        start, length = span(word)
        for piece in pieces:
            part = token("NUMBER" if piece.isdigit() else "NAME", piece, word)
            if length == len(word):
                part.start_pos, part.end_pos = start, start + len(piece)
                start += len(piece)
            yield from [part] if piece.isdigit() else self._word(part, called=False)

    def _is_coordinate(self, piece: str) -> bool:
        stem, subscript = split_subscript(piece)
        return (stem, subscript) in self.declared or stem in ("x", "y", "X", "Y")

    def pieces(self, word: str) -> tuple[str, ...]:
        """The word as a product of known names and a new letter, or nothing if it is one name."""

        @cache
        def best(start: int, after_function: bool) -> tuple[int, int, tuple[str, ...]]:
            # New letters, then the number of pieces: the fewer the better.
            if start == len(word):
                return 0, 0, ()
            options: list[tuple[int, int, tuple[str, ...]]] = [(len(word) + 3, 0, ("",))]
            for end in range(start + 1, len(word) + 1):
                piece = word[start:end]
                cost = 0 if piece.isdigit() and after_function else self._cost(piece)
                if cost is not None:
                    new, count, rest = best(end, piece.lower() in SPELLINGS)
                    options.append((new + cost, count + 1, (piece, *rest)))
            return min(options)

        new, count, pieces = best(0, False)
        coordinates = [index for index, piece in enumerate(pieces) if self._is_coordinate(piece)]
        functions = [index for index, piece in enumerate(pieces[:-1]) if piece.lower() in SPELLINGS]
        if functions and functions[-1] > max(coordinates, default=-1):
            return ()  # cost is not cos t, nor sinn sin n
        allowed = 0 if self.is_code else 2 if count == 3 and coordinates == [2] else 1
        return pieces if count > 1 and new <= allowed else ()

    def _cost(self, piece: str) -> int | None:
        stem, subscript = split_subscript(piece)
        if piece.lower() in SPELLINGS or piece in CONSTANTS or (stem, subscript) in self.declared | self.seen:
            return 0
        if not re.fullmatch(r"\d*|\w(?:[+-]\d+)?", subscript) or not stem.isalpha():
            return None
        if stem in GREEK - {"xi"} or stem in ("x", "y", "X", "Y") or (stem == "w" and subscript):
            return 0
        return 1 if len(stem) == 1 else None


def _unknown(word: Token) -> FormulaError:
    name = word.lstrip("\\")
    if name in _UNSUPPORTED:
        return FormulaError(f"“{word}” is not supported. {_UNSUPPORTED[name]}", *span(word))
    known = [*SPELLINGS, *GREEK, "frac"]
    shuffled = [other for other in known if sorted(other) == sorted(name.lower())]
    close = shuffled or difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.7)
    hint = f"Did you mean {close[0]}?" if close else "Functions include sin, exp, log, sqrt, abs and max."
    if word.type in ("WORD", "NAME"):
        hint += f" For a slider, write {word}*(…)."
    return FormulaError(f"“{word}” is not a known function. {hint}", *span(word))
