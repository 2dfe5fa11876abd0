r"""What stands before the loss in a stated problem: `minimize`, or `\min_{x \in \mathbb{R}^2}`."""

import re

from .errors import CONSTRAINT, FormulaError
from .vocabulary import GREEK

_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_WORD = r"(?:\\?arg(?:\s|\\[,;! ])*)?\\?(?:[Mm]in|[Mm]ax)(?:imi[sz]e)?(?![^\W_])"
_VERB = rf"(?:(?:\\arg\s*)?\\(?:operatorname\*?|text|mathrm|mathop)\s*\{{\s*{_WORD}[\s:]*\}}|{_WORD})"
GOAL = re.compile(
    rf"\\underset\s*(?P<under>{_GROUP})\s*\{{\s*{_VERB}\s*\}}"
    rf"|{_VERB}(?:\\limits)?\s*_\s*(?P<below>{_GROUP}|\([^()]*\)|(?:\\[a-z]+|[a-zA-Z])(?=\s+[^\s*/^=+]|\\))"
    # Not min(x, y), nor a slider such as min_x.
    rf"|(?=[^_(\[]*?(?:imi[sz]e|arg)){_VERB}(?!_):?"
    rf"|{_VERB}(?=\s+[^\s=+*/^;,][^,]*$|\s+\w|\s*\\(?:[,;: ]|q?quad|frac))"
)
_LAYOUT = rf"[\s{{}}()]|\\[,;! ]|\\(?:mathbb|mathbf|boldsymbol|bm|vec)|\\(?=R|{'|'.join(sorted(GREEK))})"
_NAME = r"[^\W\d_]+_?\d*"


def variables(goal: re.Match[str], at: tuple[int, int]) -> tuple[list[str], str]:
    """The names that the goal varies, if it gives any, and the number of its space's dimensions likewise."""
    below = goal["under"] or goal["below"] or ""
    if "max" in goal[0].replace(below, "").lower():
        raise FormulaError("Optimizers go downhill. To maximise f, write -(f).", *at)
    names, *sets = (re.sub(_LAYOUT, "", part) for part in re.split(r"\\in(?![a-z])|∈|\sin\s", below))
    space = re.fullmatch(r"(?:R|Reals)?(?:\^(\d+|[ndND]))?", "".join(sets))
    if not space or not re.fullmatch(rf"(?:{_NAME}(?:,{_NAME})*)?", names):
        raise FormulaError(CONSTRAINT, *at)
    return re.findall(_NAME, names), space[1][:9] if (space[1] or "").isdecimal() else ""
