"""Cut a formula into its equation and its helper definitions, each with a left and a right side."""

from dataclasses import dataclass, field
from itertools import dropwhile, pairwise

from lark import Token

from .brackets import NAMES, OPERAND_ENDS, OPERAND_STARTS, depths
from .errors import MAX_DEFINITIONS, FormulaError, span
from .scan import token

_PUNCTUATION = {"STOP", "_COMMA", "SEMICOLON", "NEWLINE", "_ROW", "COLON"}
DECIMAL_COMMA = "Write decimals with a point and no separators, as in 0.5 or 1000."


@dataclass
class Statement:
    """`name(arguments) = body`. The name and the arguments may be missing."""

    name: Token | None
    arguments: list[Token]
    body: list[Token]
    # The arguments after a semicolon.
    parameters: list[str] = field(default_factory=list)


def read_statements(tokens: list[Token]) -> tuple[Statement, list[Statement]]:
    """The equation, and the definitions that go with it."""
    varied = [part for part in tokens if part.type == "GOAL"]
    parts = _split(_unwrap([part for part in tokens if part.type != "GOAL"]))
    if not parts:
        raise FormulaError("Type a formula, such as x^2 + y^2.")
    if len(parts) > MAX_DEFINITIONS + 1:
        raise FormulaError(f"A formula may have at most {MAX_DEFINITIONS} definitions.", *span(parts[-1][0]))
    signature: Statement | None = None
    statements: list[Statement] = []
    if parts[0][0] in ("def", "lambda") and parts[0][-1].type == "COLON":
        signature, statements = _python_signature(parts.pop(0))
    statements += [_statement(part) for part in parts]
    equation = _equation(statements)
    definitions = [statement for statement in statements if statement is not equation]
    for definition in definitions:
        if definition.name is None:
            message = "This is a second formula. Join it on with + or *, or name it, as in “where u = x + y”."
            raise FormulaError(message, *span(definition.body[0], definition.body[-1]))
        if definition.arguments:
            message = f"A definition takes no arguments. Write “{definition.name} = …”."
            raise FormulaError(message, *span(definition.name, definition.arguments[-1]))
    if signature:
        equation = Statement(signature.name, signature.arguments, equation.body)
    equation.arguments = equation.arguments or varied
    return equation, definitions


def _unwrap(tokens: list[Token]) -> list[Token]:
    """Drop the sentence's punctuation, and the braces that Wikipedia puts around the whole."""
    while tokens:
        if tokens[-1].type in _PUNCTUATION - {"COLON"}:
            tokens = tokens[:-1]
        elif tokens[0].type == "NEWLINE":
            tokens = tokens[1:]
        elif tokens[0] == "{" and depths(tokens).count(0) == 2:
            tokens = tokens[1:-1]
        else:
            break
    return tokens


def _split(tokens: list[Token]) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    last_colon = max((index for index, part in enumerate(tokens) if part.type == "COLON"), default=-1)
    for index, (current, depth) in enumerate(zip(tokens, depths(tokens), strict=True)):
        part, ahead = parts[-1], tokens[index + 1 : index + 3]
        defines = len(ahead) == 2 and ahead[1].type == "EQUALS"
        separates = current in (";", "return") or (current.lower() in ("where", "with", "and") and defines)
        before_colon = index < last_colon
        if current == "lambda" and len(part) == 2 and before_colon:
            part[:] = [current]  # f = lambda x, y: ...
        elif depth:
            part.append(current)
        elif current.type == "COLON" and part and part[0] in ("def", "lambda"):
            part.append(current)
            parts.append([])
        elif current.type in ("NEWLINE", "_ROW"):
            complete = part and part[-1].type in OPERAND_ENDS
            starts = current.type == "NEWLINE" and ahead and ahead[0].type in OPERAND_STARTS
            if complete and (defines or starts):
                parts.append([])
        elif current.type == "_COMMA" and not (part[:1] == ["lambda"] and before_colon):
            if is_decimal_comma(tokens, index):
                raise FormulaError(DECIMAL_COMMA, *span(tokens[index - 1], ahead[0]))
            parts.append([])
        elif separates:
            parts.append([])
        else:
            part.append(current)
    return [part for part in parts if part]


def is_decimal_comma(tokens: list[Token], index: int) -> bool:
    around = tokens[max(index - 1, 0) : index + 2]
    kinds = [part.type for part in around]
    return kinds == ["NUMBER", "_COMMA", "NUMBER"] and around[1].end_pos == around[2].start_pos


def _statement(tokens: list[Token]) -> Statement:
    signs = [i for i, depth in enumerate(depths(tokens)) if not depth and tokens[i].type == "EQUALS"]
    if signs and signs[-1] == len(tokens) - 1:
        raise FormulaError("Write the formula after “=”, such as x^2 + y^2.", *span(tokens[-1]))
    statement = Statement(None, [], tokens[signs[-1] + 1 :] if signs else tokens)
    for start, end in pairwise([-1, *signs]):  # z = f(x, y) = ... has two left sides
        left = tokens[start + 1 : end]
        if left and not statement.arguments:
            statement.name, statement.arguments = _left_side(left)
            statement.parameters = list(dropwhile(lambda part: part != ";", map(str, left)))
        elif len(left) > 1:
            _left_side(left)
    return statement


def _left_side(tokens: list[Token]) -> tuple[Token, list[Token]]:
    name, *rest = tokens
    inner = [part for part in rest[1:-1] if part.type not in ("_COMMA", "SEMICOLON")]
    called = bool(inner) and rest[0].type == "_OPEN" and all(part.type in {*NAMES, "DOTS"} for part in inner)
    if name.type not in NAMES or (rest and not called):
        message = "Only a name such as f(x, y) can stand before “=”. Write the loss alone, on the right."
        raise FormulaError(message, *span(name, tokens[-1]))
    # f(x_1, ..., x_n) names its coordinates by the first one.
    return name, inner[:1] if any(part.type == "DOTS" for part in inner) else inner


def _python_signature(tokens: list[Token]) -> tuple[Statement, list[Statement]]:
    """`def f(x, y, a=1):` or `lambda x, y:`, and the defaults as definitions."""
    is_def = tokens[0] == "def"
    if is_def and not (len(tokens) > 5 and tokens[2] == "(" and depths(tokens).count(0) == 5):
        raise FormulaError("Begin a function with “def f(x, y):”.", *span(tokens[0], tokens[-1]))
    arguments, defaults = [], []
    for part in _split(tokens[3:-2] if is_def else tokens[1:-1]):
        if len(part) == 1 and part[0].type in NAMES:
            arguments.append(part[0])
        else:
            defaults.append(_statement(part))
    if is_def and tokens[1].type not in NAMES:
        raise FormulaError("Name the function, as in “def f(x, y):”.", *span(tokens[1]))
    return Statement(tokens[1] if is_def else token("NAME", "f", tokens[0]), arguments, []), defaults


def _equation(statements: list[Statement]) -> Statement:
    """The statement with arguments or with no name; failing that, one that no other uses."""
    if not statements:
        raise FormulaError("The function has no body. Add one, such as “return x**2 + y**2”.")
    used = {str(part) for statement in statements for part in statement.body}

    def rank(statement: Statement) -> tuple[bool, ...]:
        name = statement.name
        run_together = name is not None and any(name in word for word in used)
        return not statement.arguments, name is not None, name in used, run_together

    return min(statements, key=rank)
