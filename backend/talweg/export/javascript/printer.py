"""Writes statements as compact JavaScript.

Each nest of loops over buffers becomes a function of its own, a kernel. JavaScript engines optimise small
functions within milliseconds, and very large ones late or never.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from string import ascii_letters

from jax.export import is_symbolic_dim

from talweg.export.javascript.dead_code import prune
from talweg.export.javascript.operators import ATOM, PRODUCT, SAME, SUM
from talweg.export.javascript.runtime import helpers_for
from talweg.export.javascript.sizes import size_text
from talweg.export.javascript.statements import (
    Assign,
    Block,
    Branch,
    Buffer,
    Declare,
    Exit,
    Loop,
    Statement,
    Value,
    Write,
    blocks_in,
    reads,
)
from talweg.export.javascript.storage import shared_buffers

# Longer expressions get a name, which keeps nesting within any parser's reach.
_LONGEST_EXPRESSION = 400
# The name of a value or an argument.
_LOCAL = re.compile(r"[A-Za-z_]\d*")
# A dimension, or a buffer that changes with one. As a kernel's argument it is not fetched again at each turn.
_CHANGING = re.compile(r"\$\$\d+|\$_\w+")


def _literal(number: float) -> tuple[str, int]:
    """The shortest exact text, and its precedence."""
    if isinstance(number, bool):
        return ("true" if number else "false"), ATOM
    if math.isnan(number):
        return "NaN", ATOM
    text = "1/0" if math.isinf(number) else re.sub(r"\.0$|^0(?=\.[0-9]*[1-9])|\+", "", repr(abs(number)))
    if math.copysign(1, number) < 0:
        return f"-{text}", SUM
    return text, PRODUCT if math.isinf(number) else ATOM


def _within(statement: Statement) -> Iterator[Statement]:
    yield statement
    for block in blocks_in(statement):
        for inner in block.statements:
            yield from _within(inner)


def _captured(loop: Loop) -> list[Value | Buffer] | None:
    """What a loop reads or fills around it, or None if it sets a variable there."""
    statements = list(_within(loop))
    own = {
        each.target if isinstance(each, Declare) else each.counter if isinstance(each, Loop) else each
        for each in statements
    }
    if any(
        isinstance(each, Assign) and isinstance(each.target, Value) and each.target not in own for each in statements
    ):
        return None
    filled = [each.target for each in statements if isinstance(each, Write)]
    return [operand for operand in (*filled, *chain.from_iterable(map(reads, statements))) if operand not in own]


class _Printer:
    def __init__(self, uses: Counter[Value | Buffer], homes: dict[Buffer, Buffer], inputs: Sequence[Buffer]) -> None:
        self._uses, self._homes = uses, homes
        self._texts: dict[Value | Buffer, tuple[str, int]] = {each: (f"_{n}", ATOM) for n, each in enumerate(inputs)}
        self._names_in_scope = 0
        # What is made once, and the buffers that are made again whenever a dimension changes.
        self.constants: list[str] = []
        self.resized: dict[str, str] = {}

    def text(self, operand: Value | Buffer, needs: int = 0) -> str:
        if isinstance(operand, Buffer):
            operand = self._homes.get(operand, operand)
        if operand not in self._texts:
            self._texts[operand] = self._introduce(operand)
        text, precedence = self._texts[operand]
        return text if precedence >= needs else f"({text})"

    def _introduce(self, operand: Value | Buffer) -> tuple[str, int]:
        if isinstance(operand, Value):
            if operand.operator:
                return operand.operator.template, ATOM
            assert operand.constant is not None
            return _literal(operand.constant)
        if operand.source:
            return self._constant(operand.source), ATOM
        contents = size_text(operand.size)
        if is_symbolic_dim(operand.size):
            self.resized[name := f"$${len(self.resized)}"] = f"new Float64Array({contents})"
            return name, ATOM
        if operand.table is not None:
            contents = f"[{','.join(_literal(number)[0] for number in operand.table.tolist())}]"
        return self._constant(f"new Float64Array({contents})"), ATOM

    def _constant(self, text: str) -> str:
        self.constants.append(f"{(name := f'${len(self.constants)}')}={text}")
        return name

    def _name(self, value: Value) -> str:
        turn, letter = divmod(self._names_in_scope, len(ascii_letters))
        self._names_in_scope += 1
        self._texts[value] = (f"{ascii_letters[letter]}{turn or ''}", ATOM)
        return self._texts[value][0]

    def block(self, block: Block, in_kernel: bool = False) -> str:
        outer_names = self._names_in_scope
        read_here = {operand for statement in block.statements for operand in reads(statement)}
        loops = sum(isinstance(statement, Loop | Branch) for statement in block.statements)
        lines: list[str] = []
        declaring = False
        for statement in block.statements:
            if line := self._statement(statement, read_here, in_kernel and loops == 1):
                declares = line.startswith("let ")
                if declares and declaring:
                    lines[-1] = lines[-1].removesuffix(";")
                    line = "," + line.removeprefix("let ")
                lines.append(line)
                declaring = declares
        self._names_in_scope = outer_names
        return "".join(lines)

    def _value(self, value: Value, read_here: bool) -> str:
        operator, source = value.operator, value.operands[0]
        assert operator is not None
        # A snapshot of a named value needs no name of its own: only variables change.
        if operator is SAME and isinstance(source, Value) and source.operands and self._uses[source] > 1:
            self._texts[value] = self._texts[source]
            return ""
        text = operator.template.format(*map(self.text, value.operands, operator.needs))
        if read_here and self._uses[value] == 1 and not value.pinned and len(text) < _LONGEST_EXPRESSION:
            self._texts[value] = (text, operator.precedence)
            return ""
        return f"let {self._name(value)}={text};"

    def _counted(self, loop: Loop, counter: Value, in_kernel: bool) -> str:
        captured = None if in_kernel else _captured(loop)
        name, body = self._name(counter), self.block(loop.body, in_kernel or captured is not None)
        self._names_in_scope -= 1
        text = f"for(let {name}=0;{name}<{size_text(loop.count)};{name}++){{{body}}}"
        if captured is None:
            return text
        local = ",".join(dict.fromkeys([*filter(_LOCAL.fullmatch, map(self.text, captured)), *_CHANGING.findall(text)]))
        return f"{self._constant(f'({local})=>{{{text}}}')}({local});"

    def _statement(self, statement: Statement, read_here: set[Value | Buffer], in_kernel: bool) -> str:
        match statement:
            case Value():
                return self._value(statement, statement in read_here)
            case Declare(target=Value() as variable):
                return f"let {self._name(variable)};"
            case Assign():
                target, source = self.text(statement.target), self.text(statement.source)
                if isinstance(statement.target, Value):
                    return f"{target}={source};"
                return "" if target == source else f"{target}.set({source});"
            case Write():
                return statement.template.format(*map(self.text, (statement.target, *statement.operands))) + ";"
            case Branch():
                condition = self.text(statement.condition)
                return f"if({condition}){{{self.block(statement.then)}}}else{{{self.block(statement.otherwise)}}}"
            case Loop(counter=Value() as counter):
                return self._counted(statement, counter, in_kernel)
            case Loop():
                return f"for(;;){{{self.block(statement.body)}}}"
            case Exit():
                return f"if(!{self.text(statement.unless, ATOM)})break;"
        return ""


def printed(
    root: Block,
    inputs: Sequence[Buffer],
    outputs: Sequence[Buffer],
    dimensions: Sequence[str],
    is_routine: bool = False,
) -> str:
    """A function of the inputs and then the dimensions, inside one that allocates its buffers once.

    A routine returns nothing: its outputs are among its inputs.
    """
    uses = prune(root, outputs)
    printer = _Printer(uses, shared_buffers(root, outputs), inputs)
    body = printer.block(root)
    if not is_routine:
        body += f"return[{','.join(f'{printer.text(output)}.slice()' for output in outputs)}]"
    lengths = {size_text(name): f"_{name}" for name in dimensions}
    variables = {name: f"{given}|0" for name, given in lengths.items()} | printer.resized
    if lengths:
        changed = "||".join(f"{name}!=={given}" for name, given in lengths.items())
        body = f"if({changed}){{{';'.join(map('='.join, variables.items()))}}}{body}"
    shared = ",".join(helpers_for(body + "".join(printer.constants)) + printer.constants)
    declared = (f"const {shared};" if shared else "") + (f"let {','.join(variables)};" if variables else "")
    parameters = ",".join([*map(printer.text, inputs), *lengths.values()])
    return f"(()=>{{{declared}return({parameters})=>{{{body}}}}})()"
