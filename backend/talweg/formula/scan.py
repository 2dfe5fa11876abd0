"""Text to tokens. Plain, Python, Unicode and LaTeX spellings of one thing give one token."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import groupby

from lark import Token

from .errors import MAX_NAME, FormulaError, span
from .goal import GOAL, variables
from .vocabulary import GREEK, GREEK_LETTERS, SPELLINGS

_SYMBOLS = {
    **dict.fromkeys("−–—‐‑‒", "-"),
    **dict.fromkeys("·⋅∙•×∗", "*"),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict(zip("≤≥≠≔∣ˆ", ["<=", ">=", "!=", "=", "|", "^"], strict=True)),
    **{symbol: "\\" + name for symbol, name in GREEK_LETTERS.items()},
    "√": r"\sqrt",
    "∛": r"\cbrt",
    "∑": r"\sum",
    "∏": r"\prod",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
}
_SCRIPTS = {"<super>": "^(%s)", "<sub>": "_{%s}"}

_LETTER = r"[^\W\d_]"
_FONT = r"\\(?:math(?:rm|it|bf|cal|sf)|text(?:rm|it)?|operatorname|boldsymbol|bm|vec|mbox)"
_SUBSCRIPT = rf"\s*_\s*(?:\{{(?:[\w\s+,\\-]|\{{\w+\}})+\}}|\d+|\\{_LETTER}+|{_LETTER}(?=[xyw]_)|{_LETTER}\w*)|\[\d+\]"
_SIZE = r"\\(?:left|right|[bB]igg?[lr]?)"
# A dot after what looks like a variable multiplies, or calls a method: x.sin(y) is not sin(y).
_VARIABLE = rf"[A-Za-z](?:_?\d+)?|(?:\w{{0,2}}|{'|'.join(SPELLINGS)})[xyXY]\d*|(?:{'|'.join(sorted(GREEK))})_?\d*"
_MODULE = rf"(?:(?:[mFKT]|jax|lax|mx|sy)\.|(?!(?:{_VARIABLE})\.)[A-Za-z]\w*(?:\.|::))(?:[A-Za-z]\w*(?:\.|::))*"
_MATRIX = r"\s*\{(?:[pbB]|small)?matrix\}"
_END = r"(?![A-Za-z])"
_TOP = rf"(?:\\(?:top|intercal){_END}|⊤)"

# The first pattern that matches wins. A kind of None is layout, with no meaning.
_RULES: list[tuple[str | None, str]] = [
    (None, r"(?m:^[ \t]*(?:import [\w., ]+|from [\w.]+ import [\w, *]+)\r?$)|#.*"),
    ("NEWLINE", r"\n"),
    ("_ROW", r"\\\\(?:\[\w+\])?"),
    (None, r"\s|[$`~]|</?math[^<>]*>|\\[\s,;:!()\[\]]|(?::|->)\s*float\b"),
    (None, rf"\\(?:q?quad|displaystyle|textstyle|limits|nonumber|rm){_END}|{_SIZE}\s*\."),
    (None, r"\\(?:begin|end)\s*\{(?:aligned|align|equation|split|gather|multline)\*?\}"),
    ("_CASES", r"\\begin\s*\{d?cases\}"),
    ("_END_CASES", r"\\end\s*\{d?cases\}"),
    ("_MATRIX", rf"\\begin{_MATRIX}|\\begin\s*\{{array\}}\s*\{{[lcr ]*\}}"),
    ("_END_MATRIX", rf"\\end{_MATRIX}|\\end\s*\{{array\}}"),
    ("_ABS", rf"\\(?:left|[bB]igg?l)\s*(?:\||\\l?vert{_END})|\\lvert{_END}"),
    ("_END_ABS", rf"\\(?:right|[bB]igg?r)\s*(?:\||\\r?vert{_END})|\\rvert{_END}"),
    ("BAR", rf"\||\\vert{_END}"),
    (None, _SIZE + _END),
    ("ROUND", rf"\\l(?:floor|ceil){_END}"),
    ("_END_ROUND", rf"\\r(?:floor|ceil){_END}"),
    ("_OPEN", r"[(\[{]|\\\{"),
    ("_CLOSE", r"[)\]}]|\\\}"),
    ("NUMBER", r"(?:[0-9]+(?:_[0-9]{3})*(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"),
    ("DEGREES", r"°|\^\s*(?:\\circ|\{\s*\\circ\s*\})"),
    ("TRANSPOSE", rf"\^\s*(?:{_TOP}|\{{\s*(?:\\!)?{_TOP}\s*\}})"),
    ("_POWER", r"\*\*|\.?\^"),
    ("TIMES", rf"//|%|\.?[*/]|\\(?:cdot|times|ast|div|bmod){_END}"),
    ("SIGN", r"[+-]"),
    ("COMPARE", rf"[<>=!]=|[<>]|\\(?:[lgn]eq?|[lg]t){_END}"),
    ("EQUALS", rf":?=|\\(?:coloneqq|equiv){_END}"),
    ("_COMMA", ","),
    ("SEMICOLON", ";"),
    ("COLON", ":"),
    ("_AND", rf"&&?|\\land{_END}"),
    ("DOTS", r"\.\.\.|\\[lc]?dots"),
    ("STOP", r"\."),
    ("_FRACTION", rf"\\[dtc]?frac{_END}"),
    ("_OVER", rf"\\over{_END}"),
    ("_ROOT", r"\\sqrt(?=\s*\[[^\[\]]*\]\s*[{(\w\\])"),
    ("SERIES", rf"\\(?:sum|prod){_END}(?:\\limits)?(?:\s*[_^]\s*(?:\{{[^{{}}]*\}}|\([^()]*\)|\w)){{0,2}}"),
    ("QUALIFIED", rf"{_MODULE}{_LETTER}\w*"),
    ("NAME", rf"{_FONT}\s*(?:\{{\s*\\?{_LETTER}(?:\w|\\_)*[\s:.,]*\}}|\s\\?{_LETTER}+)(?:{_SUBSCRIPT})?"),
    ("COMMAND", rf"\\(?:{'|'.join(sorted(GREEK - {'pi'}))})[0-9]+|\\[A-Za-z]+(?:{_SUBSCRIPT})?"),
    ("WORD", rf"{_LETTER}[^\W_]*(?:{_SUBSCRIPT})?"),
]
_PATTERN = re.compile("|".join(f"({pattern})" for _, pattern in _RULES))
_OPERATORS = {
    **{".*": "*", r"\cdot": "*", r"\times": "*", r"\ast": "*", "./": "/", r"\div": "/", r"\bmod": "%"},
    **{r"\le": "<=", r"\leq": "<=", r"\ge": ">=", r"\geq": ">=", r"\ne": "!=", r"\neq": "!="},
    **{r"\lt": "<", r"\gt": ">"},
}
_HINTS = {
    "!": "Factorials are not supported.",
    "'": "Primes and quotes are not supported. Name a second variable x_2.",
    "_": "A subscript belongs after a name, as in x_1.",
    "‖": "Write a norm out, as in sqrt(x^2 + y^2).",
    "\\": "Write a LaTeX command such as \\sin, or / to divide. Write a norm as sqrt(x^2 + y^2).",
    "±": "Choose + or -.",
    "@": "Write the product out with *.",
}


def token(kind: str, value: str, at: Token) -> Token:
    """A token that stands at the same place in the typed text as another."""
    return Token.new_borrow_pos(kind, value, at)


def scan(text: str, sliders: Collection[str] = ()) -> list[Token]:
    """A goal such as “minimize” gives a GOAL token for each name that it varies, unless it is a slider's name.

    If it says how many dimensions they have, that number is a SPACE token.
    """
    pieces = list(_transliterate(text))
    plain = "".join(piece for piece, _, _ in pieces)
    origins = [(start, end) for piece, start, end in pieces for _ in piece]
    tokens: list[Token] = []
    position = 0
    while position < len(plain):
        match = _PATTERN.match(plain, position)
        start, end = origins[position]
        if not match:
            hint = _HINTS.get(plain[position], "Remove it.")
            shown = repr(text[start:end])[1:-1].replace("\\\\", "\\")
            raise FormulaError(f"“{shown}” has no meaning here. {hint}", start, end - start)
        kind = _RULES[(match.lastindex or 0) - 1][0]
        goal = all(part in ("{", "\n") for part in tokens) and GOAL.match(plain, position)
        if goal and _bare(match[0]) not in sliders:
            position, end = goal.end(), origins[goal.end() - 1][1]
            names, size = variables(goal, (start, end - start))
            tokens += [Token("GOAL", name, start, end_pos=end) for name in names]
            tokens += [Token("SPACE", size, start, end_pos=end)] * bool(size)
            continue
        position = match.end()
        if kind:
            found = Token(kind, _OPERATORS.get(match[0], match[0]), start, end_pos=origins[position - 1][1])
            tokens.append(_name(found) if kind in ("WORD", "NAME", "COMMAND", "QUALIFIED") else found)
    return tokens


def _script(character: str) -> str:
    tag = unicodedata.decomposition(character).partition(" ")[0]
    return _SCRIPTS.get(tag, "") if character != "º" else ""


def _plain(character: str) -> str:
    if unicodedata.category(character) == "Cf":  # invisible marks, which come along with a paste
        return ""
    if character == "º":  # the ordinal sign, which many keyboards offer as a degree sign
        return "°"
    normal = unicodedata.normalize("NFKC", character)
    if fraction := re.fullmatch(r"(\d+)⁄(\d+)", normal):
        return rf"\frac{{{fraction[1]}}}{{{fraction[2]}}}"
    return "".join(_SYMBOLS.get(part, part) for part in normal)


def _transliterate(text: str) -> Iterator[tuple[str, int, int]]:
    """Unicode mathematics in plain or LaTeX spelling, piece by piece, with where each piece was typed."""
    for script, run in groupby(range(len(text)), key=lambda index: _script(text[index])):
        indices = list(run)
        if script:
            yield script % "".join(_plain(text[i]) for i in indices), indices[0], indices[-1] + 1
            continue
        for index in indices:
            piece = _plain(text[index])
            if text[index] in "½⅓⅔¼¾⅕⅛" and re.search(r"(?<![\w^.])\d+ ?$", text[:index]):
                raise FormulaError("Write a mixed number with a point, as in 1.5.", index, 1)
            ends_command = piece[:1] == "\\" and piece[-1].isalpha() and text[index + 1 : index + 2].isalpha()
            yield piece + " " * ends_command, index, index + 1


def _bare(word: str) -> str:
    """Drop fonts, modules and braces: `\\mathbf{x}_{1}` and `x[1]` are both `x_1`."""
    name = re.sub(rf"^{_MODULE}(?=\w)|{_FONT}|\\var(?=epsilon|phi|theta|rho)|[\s\\{{}}\]:.,]", "", word)
    return name.replace("[", "_")


def _name(found: Token) -> Token:
    name = _bare(found)
    if len(name) > MAX_NAME:
        raise FormulaError(f"A name may have at most {MAX_NAME} characters. Put * between names.", *span(found))
    stem = name.partition("_")[0].rstrip("0123456789")
    if found.type == "COMMAND" and stem not in GREEK and stem not in SPELLINGS and stem != "ell":
        return token("UNKNOWN", found.partition("_")[0].strip(), found)
    return token("NAME" if found.type == "COMMAND" else found.type, name, found)
