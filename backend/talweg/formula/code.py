"""A tree as straight-line code, in the forms that keep its value and derivatives exact."""

import math
from typing import NamedTuple

from .tree import Node, odd_root

_LARGEST_WHOLE_POWER = 1024
# The even functions that are 1 + c u² near 0, each with its c.
_EVEN = {"cos": -0.5, "cosh": 0.5, "sec": 0.5, "sech": -0.5}


class Instruction(NamedTuple):
    """An operation on earlier results, given by their places, and then on a number or an input's name."""

    op: str
    operands: tuple[int, ...]
    literal: float | str | None


def to_code(tree: Node) -> tuple[Instruction, ...]:
    """The last instruction gives the tree's value."""
    code: list[Instruction] = []
    names = dict.fromkeys(name.text for name in tree.names())
    code += [Instruction("load", (), name) for name in names]
    _Writer(code, {name: place for place, name in enumerate(names)}).value(tree)
    return tuple(code)


class _Writer:
    """Each method appends instructions, and gives the place of their result."""

    def __init__(self, code: list[Instruction], inputs: dict[str, int]) -> None:
        self.code, self.inputs = code, inputs
        self.written: dict[int, int] = {}  # by the node's id, so that a definition is computed once

    def emit(self, op: str, *operands: int, literal: float | None = None) -> int:
        self.code.append(Instruction(op, operands, literal))
        return len(self.code) - 1

    def number(self, value: float) -> int:
        return self.emit("load", literal=value)

    def value(self, node: Node) -> int:
        if id(node) not in self.written:
            self.written[id(node)] = self._write(node) if node.value is None else self.number(node.value)
        return self.written[id(node)]

    def _write(self, node: Node) -> int:
        emit, value = self.emit, self.value
        match node.op, node.args:
            case "name", _:
                return self.inputs[node.text]
            case "sum", (first, *rest):
                total = value(first)
                for term in rest:
                    op, operand = ("subtract", term.args[0]) if term.op == "negative" else ("add", term)
                    total = emit(op, total, value(operand))
                return total
            case "pow", (base, exponent):
                return self._power(base, exponent)
            # Typed out, softplus and the sigmoid would overflow long before their values do.
            case "log", (inner,) if exponent_of := _one_plus_exp(inner):
                return emit("softplus", value(exponent_of))
            case "divide", (above, below) if exponent_of := _one_plus_exp(below):
                return emit("product", value(above), emit("sigmoid", emit("negative", value(exponent_of))))
            case "divide", (above, below):
                divisor = value(below)
                return emit("divide", value(above), divisor if below.value else emit("nonzero", divisor))
            case "where", (test, then, *otherwise):
                truth = value(test)
                other = self._branch(otherwise[0], "if_false", truth) if otherwise else self.number(math.nan)
                return emit("where", truth, self._branch(then, "if_true", truth), other)
            case "sum_over" | "prod_over" as op, (term, counter, depth):
                return emit(op, value(term), value(counter), literal=int(depth.text))
            case op, (inner,) if op in _EVEN and _has_kink(inner):
                near_zero = emit("add", self.number(1), emit("product", self.number(_EVEN[op]), self._square(inner)))
                return emit("where", value(inner), emit(op, value(inner)), near_zero)
        return emit(node.op, *map(value, node.args))

    def _branch(self, node: Node, gate: str, truth: int) -> int:
        """Cut a branch off from its inputs where it is not taken, so that its NaNs stay out of the gradient."""
        names = dict.fromkeys(name.text for name in node.names())
        return _Writer(self.code, {name: self.emit(gate, truth, self.inputs[name]) for name in names}).value(node)

    def _power(self, base: Node, exponent: Node) -> int:
        emit, n = self.emit, exponent.value
        if _is_e(base):
            return emit("exp", self.value(exponent))
        if n == 2 and base.op in ("abs", "sqrt"):
            return self._square(base)
        u = self.value(base)
        if n == 0.5:
            return emit("sqrt", u)
        if n is not None and n.is_integer() and abs(n) <= _LARGEST_WHOLE_POWER:
            whole = emit("whole_power", u if n >= 0 else emit("nonzero", u), literal=int(n))
            return emit("where", u, whole, self._square(base)) if n == 2 and _has_kink(base) else whole
        root = odd_root(exponent)
        size = emit("pow", emit("abs", u) if root else u, self.value(exponent), self._square(base))
        return emit("product", emit("sign", u), size) if root and root.numerator % 2 else size

    def _square(self, node: Node) -> int:
        """The square, with roots and bars cancelled: |u|² and (√u)² are smooth at 0, though |u| and √u are not."""
        match node.op if _has_kink(node) else "", node.args:
            case "abs" | "negative", (inner,):
                return self._square(inner)
            case "sqrt" | "pow", (inner, *_):
                return self.emit("nonnegative", self.value(inner))
            case "hypot" | "product" | "divide" as op, args:
                return self.emit("add" if op == "hypot" else op, *map(self._square, args))
        return self.emit("whole_power", self.value(node), literal=2)


def _has_kink(node: Node) -> bool:
    """Whether this is a multiple of a square root or an absolute value."""
    if node.value is not None:
        return False
    if node.op in ("product", "negative", "divide"):
        return any(map(_has_kink, node.args[:1] if node.op == "divide" else node.args))
    return node.op in ("abs", "sqrt", "hypot") or (node.op == "pow" and node.args[1].value == 0.5)


def _one_plus_exp(node: Node) -> Node | None:
    """The u of 1 + exp(u)."""
    if node.op == "sum" and len(node.args) == 2:
        for one, other in (node.args, node.args[::-1]):
            if one.value == 1 and (other.op == "exp" or (other.op == "pow" and _is_e(other.args[0]))):
                return other.args[-1]
    return None


def _is_e(node: Node) -> bool:
    return (node.op, node.text) == ("constant", "e")
