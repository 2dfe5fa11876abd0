"""Arrays as functions from an index to a scalar, so that chains of operations fuse into one loop."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from talweg.export.javascript import operators as op
from talweg.export.javascript.builder import Builder
from talweg.export.javascript.sizes import Shape, Size, is_small
from talweg.export.javascript.statements import Assign, Buffer, Value, Write

Index = tuple[Value, ...]
Element = Callable[[Index], Value]


def indices(code: Builder, shape: Shape) -> list[Index]:
    # An empty array's other axes may be symbolic.
    if 0 in shape:
        return []
    return [tuple(map(code.constant, index)) for index in np.ndindex(shape)] if shape else [()]


def for_each(
    code: Builder, shape: Shape, visit: Callable[[Index], object], carried: Sequence[Value] = (), unrolls: bool = True
) -> None:
    """Visit each index in row-major order: unrolled if there are few, else in loops."""

    def nest(index: Index) -> None:
        if len(index) == len(shape):
            visit(index)
        elif shape[len(index)] == 1:
            nest((*index, code.constant(0)))
        else:
            with code.loop(shape[len(index)], carried) as counter:
                nest((*index, counter))

    if unrolls and is_small(math.prod(shape)):
        for index in indices(code, shape):
            visit(index)
    else:
        nest(())


def _typed(code: Builder, number: Value, dtype: Any) -> Value:
    """A buffer's element as its own type."""
    if dtype.kind == "b":
        return code.apply(op.NE, number, 0)
    return code.apply(op.NARROW["int32"], number) if dtype.name == "int32" else number


class Tensor:
    def __init__(self, code: Builder, shape: Shape, dtype: Any, element: Element) -> None:
        self.code, self.shape, self.dtype, self.size = code, shape, dtype, math.prod(shape)
        # Whether reading an element takes no arithmetic, so that storing it would gain nothing.
        self.cheap = False
        # Where it is held in row-major order, if anywhere.
        self.buffer: Buffer | None = None
        self.scalars: list[Value] | None = None
        self._element = element
        self._read: dict[Index, Value] = {}

    def at(self, index: Index = ()) -> Value:
        value = self._read.get(index)
        if value is None or not value.block.open:
            value = self._read[index] = self._element(index)
        return value

    @classmethod
    def in_buffer(cls, code: Builder, shape: Shape, dtype: Any, buffer: Buffer) -> "Tensor":
        tensor = cls(code, shape, dtype, lambda at: _typed(code, code.load(buffer, code.offset(shape, at)), dtype))
        tensor.buffer, tensor.cheap = buffer, True
        return tensor

    @classmethod
    def of_scalars(cls, code: Builder, shape: Shape, dtype: Any, scalars: list[Value]) -> "Tensor":
        home, uniform = code.block, len(set(scalars)) == 1
        spilled: list[Tensor] = []

        def element(index: Index) -> Value:
            if uniform or not scalars:
                return scalars[0] if scalars else code.constant(0)
            offset = code.offset(shape, index)
            if offset.constant is not None:
                return scalars[int(offset.constant)]
            if not spilled:
                with code.within(home):
                    spilled.append(cls.in_buffer(code, shape, dtype, tensor.buffered()))
            return spilled[0].at(index)

        tensor = cls(code, shape, dtype, element)
        tensor.scalars, tensor.cheap = scalars, True
        return tensor

    @classmethod
    def of_array(cls, code: Builder, array: np.ndarray) -> "Tensor":
        if not is_small(array.size):
            if array.tobytes() == array.flat[0].tobytes() * array.size:
                return cls.of_array(code, np.asarray(array.flat[0])).view(array.shape, lambda _: ())
            return cls.in_buffer(code, array.shape, array.dtype, code.table(array))
        return cls.of_scalars(code, array.shape, array.dtype, [code.constant(each) for each in array.flat])

    def elements(self) -> list[Value]:
        return self.scalars or [self.at(index) for index in indices(self.code, self.shape)]

    def write_to(self, buffer: Buffer) -> None:
        code = self.code
        if self.buffer:
            code.emit(Assign(buffer, self.buffer))
        elif not is_small(self.size) and self.cheap and (uniform := self._uniform()):
            code.emit(Write("{}.fill({})", buffer, (uniform,)))
        else:
            for_each(code, self.shape, lambda at: code.store(buffer, code.offset(self.shape, at), self.at(at)))

    def _uniform(self) -> Value | None:
        """The one constant that fills it, if there is one."""
        with self.code.loop(0) as anywhere:
            value = self.at(tuple(Value(anywhere.block) for _ in self.shape))
        return None if value.constant is None else value

    def copied(self) -> Buffer:
        buffer = self.code.buffer(self.size)
        self.write_to(buffer)
        return buffer

    def buffered(self) -> Buffer:
        return self.buffer or self.copied()

    def held(self) -> "Tensor":
        """The same array, with each element computed once and now."""
        if is_small(self.size):
            return self if self.scalars else Tensor.of_scalars(self.code, self.shape, self.dtype, self.elements())
        return self if self.cheap else Tensor.in_buffer(self.code, self.shape, self.dtype, self.copied())

    def view(self, shape: Shape, source: Callable[[Index], Sequence[Value]]) -> "Tensor":
        """An array whose element at an index is this one's at `source(index)`."""
        tensor = Tensor(self.code, shape, self.dtype, lambda index: self.at(tuple(source(index))))
        tensor.cheap = self.cheap
        return tensor


class Draft:
    """An array that is written piece by piece, by `for_each` loops of at most `writes` turns, or of any."""

    def __init__(
        self, code: Builder, shape: Shape, dtype: Any, writes: Size | None, start: Tensor | None = None
    ) -> None:
        self._code, self._shape, self._dtype = code, shape, dtype
        size = math.prod(shape)
        self._buffer: Buffer | None = None
        if writes is None or not (is_small(size) and is_small(writes)):
            self._buffer = start.copied() if start else code.buffer(size)
        else:
            self._scalars = list(start.elements()) if start else [code.constant(0)] * size

    def get(self, index: Sequence[Value]) -> Value:
        code = self._code
        if self._buffer:
            return _typed(code, code.pinned(op.LOAD, self._buffer, code.offset(self._shape, index)), self._dtype)
        offset, value = code.offset(self._shape, index), self._scalars[0]
        for place, scalar in enumerate(self._scalars):
            value = code.apply(op.SELECT, code.apply(op.EQ, offset, place), scalar, value)
        return value

    def set(self, index: Sequence[Value], value: Value) -> None:
        code = self._code
        offset = code.offset(self._shape, index)
        if self._buffer:
            code.store(self._buffer, offset, value)
            return
        for place, old in enumerate(self._scalars):
            self._scalars[place] = code.apply(op.SELECT, code.apply(op.EQ, offset, place), value, old)

    def paste(self, piece: Tensor, corner: Sequence[Value | float]) -> None:
        def write(index: Index) -> None:
            self.set([self._code.apply(op.ADD, *pair) for pair in zip(corner, index, strict=True)], piece.at(index))

        for_each(self._code, piece.shape, write)

    def finished(self) -> Tensor:
        if self._buffer:
            return Tensor.in_buffer(self._code, self._shape, self._dtype, self._buffer)
        return Tensor.of_scalars(self._code, self._shape, self._dtype, self._scalars)
