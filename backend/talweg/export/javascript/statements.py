"""A program as scalar statements in nested blocks. All of these compare by identity."""

from dataclasses import dataclass, field

import numpy as np

from talweg.export.javascript.operators import Operator
from talweg.export.javascript.sizes import Size


@dataclass(eq=False, slots=True)
class Block:
    parent: "Block | None" = None
    repeats: bool = False
    # Whether it is still being written, so that its values are in scope.
    open: bool = True
    statements: list["Statement"] = field(default_factory=list)


@dataclass(eq=False, slots=True)
class Value:
    """A number or a truth value. With no operator it is a constant, or else a variable."""

    block: Block
    operator: Operator | None = None
    operands: tuple["Value | Buffer", ...] = ()
    constant: float | None = None
    # Whether it must be computed where it stands, because what it reads may change.
    pinned: bool = False


@dataclass(eq=False, slots=True)
class Buffer:
    """A Float64Array."""

    block: Block
    size: Size
    # An argument or a table, which is never written.
    given: bool = False
    table: np.ndarray | None = None
    # If it is no array, but a function that a `Write` calls.
    source: str = ""


@dataclass(eq=False, slots=True)
class Declare:
    """Brings a variable into scope, or begins a buffer's life."""

    target: Value | Buffer


@dataclass(eq=False, slots=True)
class Assign:
    """Sets a variable, or copies a whole buffer."""

    target: Value | Buffer
    source: Value | Buffer


@dataclass(eq=False, slots=True)
class Write:
    """Changes part of a buffer. The template takes the target, then the operands."""

    template: str
    target: Buffer
    operands: tuple[Value | Buffer, ...]


@dataclass(eq=False, slots=True)
class Branch:
    condition: Value
    then: Block
    otherwise: Block


@dataclass(eq=False, slots=True)
class Loop:
    """Runs `count` times, or with no counter until its `Exit`."""

    body: Block
    counter: Value | None = None
    count: Size = 0


@dataclass(eq=False, slots=True)
class Exit:
    unless: Value


Statement = Value | Declare | Assign | Write | Branch | Loop | Exit


def reads(statement: Statement) -> tuple[Value | Buffer, ...]:
    match statement:
        case Value() | Write():
            return statement.operands
        case Assign():
            return (statement.source,)
        case Branch():
            return (statement.condition,)
        case Exit():
            return (statement.unless,)
    return ()


def blocks_in(statement: Statement) -> tuple[Block, ...]:
    if isinstance(statement, Branch):
        return statement.then, statement.otherwise
    return (statement.body,) if isinstance(statement, Loop) else ()
