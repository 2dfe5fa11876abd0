"""The limits on a formula, and the error that points at a place in it."""

from lark import Token

from talweg.core.limits import MAX_PARAMETERS

MAX_LENGTH = 4000  # characters
MAX_NESTING = 32  # brackets inside brackets
MAX_DEPTH = 100  # operations inside operations, such as a tower of powers
MAX_SIZE = 4000  # operations, once sums are written out
MAX_NAME = 40  # characters
MAX_DEFINITIONS = 32
MAX_VARIABLES = MAX_PARAMETERS

CONSTRAINT = "Constraints are not supported. Add a penalty instead, as in x^2 + y^2 + 10 max(0, 1 - x - y)^2."
TWO_DIMENSIONS = "A surface has only two coordinates."


class FormulaError(ValueError):
    """A formula that cannot be read. `text[position:position + length]` is the part at fault."""

    def __init__(self, message: str, position: int = 0, length: int = 0) -> None:
        super().__init__(message)
        self.position = position
        self.length = length


def span(first: Token, last: Token | None = None) -> tuple[int, int]:
    """The position and length of the typed text from one token to another."""
    start = first.start_pos or 0
    return start, ((first if last is None else last).end_pos or 0) - start
