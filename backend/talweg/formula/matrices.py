"""Matrices and transposes, multiplied out so that the rest sees only numbers."""

from collections.abc import Callable, Collection, Iterator

from lark import Token

from .brackets import OPERAND_STARTS
from .errors import FormulaError
from .scan import token
from .tree import Node, apply, combine

Matrix = list[list[Node]]

_WRITE_OUT = (
    r"Write the terms out, as in 3x^2 + xy, or the entries, as in \begin{pmatrix} 3 & 1 \\ 1 & 2 \end{pmatrix}."
)


def mark_transposes(tokens: list[Token], names: Collection[str]) -> list[Token]:
    """^T is a transpose after a matrix. Before a factor it is one too, unless T is a name or has another use."""
    kinds, words = [part.type for part in tokens] + [""] * 4, [*map(str, tokens), *[""] * 4]
    certain, likely = {}, {}
    for index in (index for index, kind in enumerate(kinds) if index and kind == "_POWER"):
        is_bracketed = (kinds[index + 1], kinds[index + 3]) == ("_OPEN", "_CLOSE")
        letter, end = (words[index + 2], index + 4) if is_bracketed else (words[index + 1], index + 2)
        # A small t is more often a power, so it needs a matrix after it.
        before_matrix = kinds[end] == "_MATRIX" or (kinds[end] == "NAME" and words[end].isupper())
        before_factor = kinds[end] in OPERAND_STARTS or words[end] == "*"
        fits = (letter == "T" and before_factor) or (letter == "t" and before_matrix and words.count("t") == 1)
        if letter in ("T", "t") and kinds[index - 1] == "_END_MATRIX":
            certain[index] = end
        elif fits and kinds[index - 1] not in ("NUMBER", "CONSTANT") and letter not in names:
            likely[index] = end
    found = certain if words.count("T") > len(certain) + len(likely) else certain | likely
    marked = list(tokens)
    for index, end in sorted(found.items(), reverse=True):
        mark = token("TRANSPOSE", "T", tokens[index])
        mark.end_pos = tokens[end - 1].end_pos
        marked[index:end] = [mark]
    return marked


def multiply_out(tree: Node, arguments: Collection[str], respell: Callable[[Node], Node], size: int | None) -> Node:
    """The tree without matrices. The point may stand in it as a column: the only argument, or a transposed name.

    Without a `size`, it is as long as the longest side of a matrix.
    """
    if not any(node.op in ("matrix", "transpose") for node in tree.walk()):
        return tree
    names = [name.text for name in tree.names()]
    transposed = [name.text for node in tree.walk() if node.op == "transpose" for name in _bare_names(node.args[0])]
    likely = [name for name in ("x", "w", "theta", "z", "v", "u", "p") if name in transposed]
    if not likely and not transposed and "x" in names and "y" not in names:
        likely = ["x"] * all(name.text != "x" for node in tree.walk() if node.op == "row" for name in node.names())
    candidates = list(arguments) if len(arguments) == 1 else [name for name in likely if name not in arguments]
    size = size or max(2, *(len(node.args) for node in tree.walk() if node.op in ("matrix", "row")), 0)
    result = _entries(tree, candidates[0] if candidates else "", size)
    if _size(result) != (1, 1):
        raise FormulaError(
            f"With its matrices and transposes this is {_shown(result)}, not one number. {_WRITE_OUT}", *tree.span
        )
    return result[0][0].substitute(respell)


def _bare_names(node: Node) -> Iterator[Node]:
    """The names outside the entries of matrices."""
    if node.op == "name":
        yield node
    for arg in node.args if node.op != "matrix" else ():
        yield from _bare_names(arg)


def _size(matrix: Matrix) -> tuple[int, int]:
    return len(matrix), len(matrix[0])


def _shown(matrix: Matrix) -> str:
    return "{}×{}".format(*_size(matrix))


def _entries(node: Node, point: str, size: int) -> Matrix:
    def number(part: Node, value: Matrix) -> Node:
        if _size(value) != (1, 1):
            raise FormulaError(f"One number belongs here, not a {_shown(value)} matrix.", *part.span)
        return value[0][0]

    if node.op == "name" and node.text == point:
        return [[Node("name", text=f"{point}_{index}", span=node.span)] for index in range(1, size + 1)]
    if node.op == "matrix":
        return [[number(cell, _entries(cell, point, size)) for cell in row.args] for row in node.args]
    if not node.args:
        return [[node]]
    parts = [_entries(arg, point, size) for arg in node.args]
    first = parts[0]
    match node.op:
        case "transpose":
            if _size(first) == (1, 1):
                message = f"This reads as a transpose, but not of a vector with known entries. {_WRITE_OUT}"
                raise FormulaError(f"{message} For a power, rename T.", *node.span)
            return [list(column) for column in zip(*first, strict=True)]
        case "product":
            for factor, part in zip(node.args[1:], parts[1:], strict=True):
                first = _product(first, part, factor)
            return first
        case "sum":
            for term, part in zip(node.args, parts, strict=True):
                if _size(part) != _size(first):
                    message = f"A {_shown(part)} term cannot be added to a {_shown(first)} one. {_WRITE_OUT}"
                    raise FormulaError(message, *term.span)
            return [[apply("sum", *cells) for cells in zip(*rows, strict=True)] for rows in zip(*parts, strict=True)]
        case "negative" | "divide":
            rest = list(map(number, node.args[1:], parts[1:]))
            return [[apply(node.op, cell, *rest) for cell in row] for row in first]
    return [[apply(node.op, *map(number, node.args, parts), at=node.span)]]


def _product(left: Matrix, right: Matrix, factor: Node) -> Matrix:
    if _size(right) == (1, 1):
        if factor.op == "name" and factor.text[0].isupper() and _size(left) != (1, 1):
            raise FormulaError(f"“{factor.text}” reads as a matrix, but has no entries. {_WRITE_OUT}", *factor.span)
        return [[apply("product", cell, right[0][0]) for cell in row] for row in left]
    if _size(left) == (1, 1):
        return _product(right, left, left[0][0])
    if len(left[0]) != len(right):
        message = f"A {_shown(left)} matrix cannot multiply a {_shown(right)} one. Check the sizes and transposes."
        raise FormulaError(message, *factor.span)
    columns = list(zip(*right, strict=True))
    return [
        [combine("sum", [apply("product", *pair) for pair in zip(row, column, strict=True)]) for column in columns]
        for row in left
    ]
