"""Writes statements. It folds constants, shares common subexpressions and lifts invariants out of loops."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from jax.export import is_symbolic_dim

from talweg.export.javascript import operators as op
from talweg.export.javascript.operators import Operator
from talweg.export.javascript.sizes import Shape, Size, size_text
from talweg.export.javascript.statements import Assign, Block, Branch, Buffer, Declare, Loop, Statement, Value, Write

# The operand that leaves the other as it is, and whether it may stand on the left.
_NEUTRAL = {op.ADD: (0, True), op.SUB: (0, False), op.MUL: (1, True), op.DIV: (1, False)}
_NEUTRAL |= {op.AND: (True, True), op.OR: (False, True)}


class Builder:
    def __init__(self) -> None:
        self.root = self.block = Block()
        self._known: dict[Hashable, Value] = {}
        self._tables: dict[bytes | str, Buffer] = {}

    def emit(self, statement: Statement) -> None:
        self.block.statements.append(statement)

    def constant(self, number: Any) -> Value:
        if is_symbolic_dim(number):
            text = size_text(number)
            return self._known.setdefault(text, Value(self.root, Operator(text, op.ATOM, ())))
        number = bool(number) if isinstance(number, bool | np.bool_) else float(number)
        # The text tells -0 from 0 and True from 1, and finds NaN again.
        key = repr(number)
        if key not in self._known:
            self._known[key] = Value(self.root, constant=number)
        return self._known[key]

    def table(self, array: np.ndarray) -> Buffer:
        flat = np.ravel(array).astype(float)
        return self._tables.setdefault(flat.tobytes(), Buffer(self.root, flat.size, given=True, table=flat))

    def routine(self, source: str) -> Buffer:
        return self._tables.setdefault(source, Buffer(self.root, 0, given=True, source=source))

    def apply(self, operator: Operator, *given: Value | float) -> Value:
        operands = tuple(each if isinstance(each, Value) else self.constant(each) for each in given)
        if operator.fold and all(each.constant is not None for each in operands):
            return self.constant(operator.fold(*(each.constant for each in operands)))
        return _shortcut(operator, operands) or self._shared(operator, operands)

    def load(self, buffer: Buffer, offset: Value) -> Value:
        """An element of a buffer that is complete."""
        if buffer.table is not None and offset.constant is not None and 0 <= offset.constant < buffer.size:
            return self.constant(buffer.table[int(offset.constant)])
        value = self._shared(op.LOAD, (buffer, offset))
        value.pinned = not buffer.given
        return value

    def pinned(self, operator: Operator, *operands: Value | Buffer) -> Value:
        """A value computed here and now."""
        value = Value(self.block, operator, operands, pinned=True)
        self.emit(value)
        return value

    def _shared(self, operator: Operator, operands: tuple[Value | Buffer, ...]) -> Value:
        value = self._known.get((operator, operands))
        if value is None or not value.block.open:
            block = self.block
            while block.repeats and block.parent and all(each.block is not block for each in operands):
                block = block.parent
            value = self._known[operator, operands] = Value(block, operator, operands)
            block.statements.append(value)
        return value

    def variable(self, initial: Value | None = None) -> Value:
        variable = Value(self.block)
        self.emit(Declare(variable))
        if initial:
            self.emit(Assign(variable, initial))
        return variable

    def buffer(self, size: Size) -> Buffer:
        buffer = Buffer(self.block, size)
        self.emit(Declare(buffer))
        return buffer

    def store(self, buffer: Buffer, offset: Value, value: Value) -> None:
        self.emit(Write("{}[{}]={}", buffer, (offset, value)))

    def assign_together(self, targets: Sequence[Value | Buffer], sources: Sequence[Value | Buffer]) -> None:
        """Every source is read before any target changes."""
        moves = [(target, source) for target, source in zip(targets, sources, strict=True) if target is not source]
        if len(moves) > 1:
            moves = [(target, self._snapshot(source)) for target, source in moves]
        for target, source in moves:
            self.emit(Assign(target, source))

    def _snapshot(self, source: Value | Buffer) -> Value | Buffer:
        if isinstance(source, Value):
            return source if source.constant is not None else self.pinned(op.SAME, source)
        copy = self.buffer(source.size)
        self.emit(Assign(copy, source))
        return copy

    @contextmanager
    def within(self, block: Block) -> Iterator[None]:
        before, self.block = self.block, block
        yield
        self.block = before

    @contextmanager
    def loop(self, count: Size | None, carried: Sequence[Value | Buffer] = ()) -> Iterator[Value]:
        """Gives the counter. `carried` is all that the body both reads and changes."""
        outer, body = self.block, Block(self.block, repeats=True)
        counter = Value(body)
        for each in carried:
            each.block = body
        with self.within(body):
            yield counter
        for each in carried:
            each.block = outer
        body.open = False
        self.emit(Loop(body) if count is None else Loop(body, counter, count))

    def branch(self, condition: Value, then: Callable[[], object], otherwise: Callable[[], object]) -> None:
        blocks = Block(self.block), Block(self.block)
        for block, write in zip(blocks, (then, otherwise), strict=True):
            with self.within(block):
                write()
            block.open = False
        self.emit(Branch(condition, *blocks))

    def offset(self, shape: Shape, index: Sequence[Value]) -> Value:
        """The row-major position of an index."""
        total = self.constant(0)
        for length, place in zip(shape, index, strict=True):
            if length != 1:
                total = self.apply(op.ADD, self.apply(op.MUL, total, length), place)
        return total

    def clamp(self, value: Value, low: Value | float, high: Value | float) -> Value:
        return self.apply(op.MIN, self.apply(op.MAX, value, low), high)


def _shortcut(operator: Operator, operands: tuple[Value, ...]) -> Value | None:
    if operator in op.NARROW.values() and operands[0].operator is operator:
        return operands[0]
    if operator is op.SELECT:
        condition, chosen, other = operands
        if condition.constant is not None or chosen is other:
            return chosen if condition.constant else other
    elif operator in _NEUTRAL:
        (neutral, commutes), (left, right) = _NEUTRAL[operator], operands
        if right.constant == neutral:
            return left
        if commutes and left.constant == neutral:
            return right
        if operator in (op.AND, op.OR):
            return next((each for each in operands if each.constant is not None), None)
    return None
