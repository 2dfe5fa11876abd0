"""A formula's code as a table of whole numbers, for the interpreter. Each instruction has at most two operands."""

from collections.abc import Sequence
from functools import partial, reduce
from types import ModuleType
from typing import NamedTuple

import numpy as np

from talweg.formula import Formula
from talweg.formula.code import Instruction
from talweg.formula.tree import COMPARISONS
from talweg.problems.surface.operations import Operation, operations

_TWO_OPERANDS = "add subtract product divide if_true if_false atan2 hypot logaddexp max min mod pow then otherwise"
BINARY = frozenset([*_TWO_OPERANDS.split(), *COMPARISONS])
# An instruction: its operation, the places of its two operands, and whether each depends on the point.
WIDTH = 5
# What most formulas are made of. An interpreter of these alone compiles in under half the time.
_USUAL = """add subtract product divide negative nonzero nonnegative pow then == sign abs max min
sqrt exp log sin cos radians tanh sigmoid softplus"""


def instruction_set(xp: ModuleType) -> dict[str, Operation]:
    """The table of operations, the usual ones first, with those of three operands in halves."""
    table = operations(xp)
    every = {name: table[name] for name in table if name not in ("load", "whole_power", "where", "clip")} | {
        "then": lambda test, u: table["where"](test, u, 0.0),
        "otherwise": lambda test, u: table["where"](test, 0.0, u),
        "pow": lambda base, exponent: table["pow"](base, exponent, 0.0),
    }
    return {name: every[name] for name in _USUAL.split()} | every


_OPCODES = {name: opcode for opcode, name in enumerate(instruction_set(np))}
USUAL_OPCODES, ALL_OPCODES = len(_USUAL.split()), len(_OPCODES)


class Bytecode(NamedTuple):
    """Places from 0 up hold x, y, the table's cells, and then each instruction's result. The last is the value.

    Places from −1 down hold the sliders, and then the constants.
    """

    instructions: np.ndarray
    constants: list[float]

    def padded(self, sliders: int, capacity: int) -> np.ndarray:
        """As a program is given it, after the sliders' values."""
        constants = np.pad(self.constants, (0, capacity - sliders - len(self.constants)))
        instructions = np.pad(self.instructions.ravel(), (0, capacity * WIDTH - self.instructions.size))
        return np.concatenate([constants, instructions, [len(self.instructions)]])

    @property
    def opcodes(self) -> int:
        """How many of the instruction set's first operations it needs."""
        return int(self.instructions[:, 0].max()) + 1

    def room(self, sliders: int) -> int:
        """The capacity that it needs."""
        return max(len(self.instructions), sliders + len(self.constants))


class Assembler:
    """Each method appends instructions, and gives the place of their result."""

    def __init__(self, formula: Formula, columns: Sequence[str]) -> None:
        self.places = {name: place for place, name in enumerate((*formula.coordinates, *columns))}
        self.places |= {name: -1 - place for place, name in enumerate(formula.parameters)}
        self.varies = [True, True, *[False] * len(columns)]
        self.first_constant = -1 - len(formula.parameters)
        # By their text, which tells −0 from 0.
        self.constants: dict[str, int] = {}
        self.rows: list[list[int]] = []

    def constant(self, value: float) -> int:
        return self.first_constant - self.constants.setdefault(float(value).hex(), len(self.constants))

    def emit(self, op: str, u: int, v: int = -1) -> int:
        varies = [place >= 0 and self.varies[place] for place in (u, v)]
        self.rows.append([_OPCODES[op], u, v, *varies])
        self.varies.append(any(varies))
        return len(self.varies) - 1

    def whole_power(self, base: int, n: int) -> int:
        """By repeated squaring."""
        if n <= 0:
            return self.emit("divide", self.constant(1), self.whole_power(base, -n)) if n else self.constant(1)
        if n == 1:
            return base
        rest = self.whole_power(self.emit("product", base, base), n // 2)
        return self.emit("product", base, rest) if n % 2 else rest

    def write(self, instruction: Instruction, operands: list[int]) -> int:
        emit, constant = self.emit, self.constant
        match instruction.op, instruction.literal, operands:
            case "load", str(name), _:
                return self.places[name]
            case "load", float() | int() as value, _:
                return constant(value)
            case "whole_power", int(n), [base]:
                return self.whole_power(base, n)
            case "log", _, [u, base]:
                return emit("divide", emit("log", u), emit("nonzero", emit("log", base)))
            case "product" | "max" | "min" as op, _, _:
                return reduce(partial(emit, op), operands)
            case "clip", _, [u, low, high]:
                return emit("min", emit("max", u, low), high)
            case "where", _, [test, then, otherwise]:
                return emit("add", emit("then", test, then), emit("otherwise", test, otherwise))
            case "pow", _, [base, exponent, square]:
                power = emit("pow", base, exponent)
                if exponent <= self.first_constant and exponent != constant(2):
                    return power
                squares_zero = emit("product", emit("==", base, constant(0)), emit("==", exponent, constant(2)))
                return emit("add", power, emit("then", squares_zero, square))
        return emit(instruction.op, *operands)

    def finished(self, result: int) -> Bytecode:
        if not self.rows or result != len(self.varies) - 1:
            self.emit("product", result, self.constant(1))
        return Bytecode(np.array(self.rows), [*map(float.fromhex, self.constants)])


def assemble(formula: Formula, columns: Sequence[str]) -> Bytecode:
    assembler = Assembler(formula, columns)
    results: list[int] = []
    for instruction in formula.code:
        results.append(assembler.write(instruction, [results[operand] for operand in instruction.operands]))
    return assembler.finished(results[-1])
