"""A formula, read whole: its equation, its definitions and what each name stands for."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from lark import Token

from .brackets import pair_brackets
from .build import series_parts
from .code import Instruction, to_code
from .errors import MAX_LENGTH, MAX_VARIABLES, TWO_DIMENSIONS, FormulaError, span
from .grammar import read_expression
from .matrices import mark_transposes, multiply_out
from .roles import check_arguments, check_dimensions, check_name, choose_coordinates, expand
from .scan import scan, token
from .series import Slice, shift_of, sliced, written_out
from .slips import find_constraints, find_slips
from .statements import Statement, read_statements
from .tex import name_tex, to_tex
from .tree import Node, number
from .variables import find_variables
from .vocabulary import split_subscript
from .words import Glossary

_MOST_LISTED = 4


@dataclass(frozen=True)
class Formula:
    """A function of some coordinates. Two spellings of the same tree are equal."""

    tree: Node
    definitions: tuple[tuple[str, Node], ...]
    coordinates: tuple[str, ...]
    parameters: tuple[str, ...]
    name: str = field(compare=False)
    expanded: Node = field(compare=False, repr=False)
    # Whether it has a sum or product up to n, the number of its coordinates.
    is_sized: bool = field(default=False, compare=False)

    @cached_property
    def _hash(self) -> int:
        return hash((self.tree, self.definitions, self.coordinates))

    def __hash__(self) -> int:
        return self._hash

    @property
    def coordinates_tex(self) -> tuple[str, ...]:
        """Of many, only the ends."""
        first, *_, last = *self.coordinates, self.coordinates[-1]
        if len(self.coordinates) <= _MOST_LISTED or not split_subscript(last)[1]:
            return tuple(map(name_tex, self.coordinates))
        return name_tex(first), r"\ldots", name_tex(last)

    @property
    def is_elementwise(self) -> bool:
        """Whether its code takes arrays of points, having no series that is kept whole."""
        return not any(Slice.named(name.text) for name in self.expanded.names())

    @cached_property
    def tex(self) -> str:
        return f"{name_tex(self.name)}({', '.join(self.coordinates_tex)}) = {to_tex(self.tree)}"

    @cached_property
    def lines(self) -> tuple[str, ...]:
        """The TeX of each helper definition."""
        return tuple(f"{name_tex(name)} = {to_tex(tree)}" for name, tree in self.definitions)

    @cached_property
    def code(self) -> tuple[Instruction, ...]:
        return to_code(self.expanded)

    @cached_property
    def last_uses(self) -> list[list[int]]:
        """For each instruction, the results that nothing after it reads."""
        last = {operand: place for place, instruction in enumerate(self.code) for operand in instruction.operands}
        spent: list[list[int]] = [[] for _ in self.code]
        for operand, place in last.items():
            spent[place].append(operand)
        return spent

    def __call__(self, x: Any, y: Any, values: Mapping[str, Any]) -> Any:
        """The value in two coordinates, elementwise, as a JAX array. `values` holds the sliders and the columns."""
        from talweg.problems.surface.evaluate import evaluate  # reading a formula must work without JAX

        return evaluate(self, x, y, values)


@lru_cache(maxsize=256)
def parse(
    text: str, columns: tuple[str, ...] = (), sliders: tuple[str, ...] | None = None, dimension: int | None = 2
) -> Formula:
    """Read a formula, or raise `FormulaError`. `columns` are neither coordinates nor sliders.

    `sliders` are those that a scene or a file lists. They are sliders, however much they look like slips.
    It has `dimension` coordinates if its names allow that, and with None as many as it seems to have.
    """
    if sliders == ():
        # A scene lists its sliders once it is resolved. What could be read without a list is read the same.
        with suppress(FormulaError):
            return _parsed(text, columns, None, dimension)
    return _parsed(text, columns, sliders, dimension)


@lru_cache(maxsize=16)
def _parsed(text: str, columns: tuple[str, ...], sliders: tuple[str, ...] | None, dimension: int | None) -> Formula:
    listed = sliders or ()
    if len(text) > MAX_LENGTH:
        message = f"A formula may have at most {MAX_LENGTH} characters, and this has {len(text)}. Shorten it."
        raise FormulaError(message, MAX_LENGTH, len(text) - MAX_LENGTH)
    scanned = scan(text, listed)
    tokens = pair_brackets([part for part in scanned if part.type != "SPACE"], aligned=r"\begin" in text)
    try:
        equation, helpers = read_statements(tokens)
    except FormulaError as error:  # a constraint looks like a second formula, or a wrong left side
        raise next(find_constraints(tokens), error) from None
    series = [series_parts(part) for part in tokens if part.type == "SERIES"]
    sizes = {parts["size"] or "n" for parts in series if parts["size"] or not parts["last"]}
    size, helpers, is_stated = _stated_size(scanned, helpers, sizes, dimension)
    defined = [helper.name for helper in helpers if helper.name]
    declared = [*columns, *map(str, [*equation.arguments, *defined])]
    is_code = bool(re.search(r"\w ?\* ?[\w(]", text) and re.search(r"\*\*|[a-z]\.[a-z]", text))
    glossary = Glossary.of(tokens, declared, is_code=is_code)
    slips = [slip for statement in (equation, *helpers) for slip in find_slips(statement.body, glossary)]
    if slips and sliders is None:
        raise slips[0]
    is_sized = bool(sizes - {*declared}) and not is_stated
    # A surface has its series written out, and a sum up to n is over two coordinates unless more are asked for.
    is_surface = size == 2 or (size is None and bool(sizes))
    letters = {parts["size"] for parts in series if parts["size"]} - {*declared}
    spellings = {split_subscript(name): name for name in reversed(declared)}
    folds_case = not {"X", "Y"} & {*declared}

    def respell(name: Node) -> Node:
        """One spelling for each name: x1 and x_1 are the same, and so are X and x."""
        if name.text in letters and size and not is_surface:
            return Node("size", text=name.text, span=name.span, value=float(size))
        if name.text in letters:
            return number(2, name.span)
        for letter in letters if size and not is_surface else ():
            if size and (shift := shift_of(name, letter)) is not None:
                name = replace(name, text=f"{split_subscript(name.text)[0]}_{size + shift}")
        word = name.text.lower() if folds_case and name.text in ("X", "Y") else name.text
        return replace(name, text=spellings.setdefault(split_subscript(word), word))

    def read(statement: Statement) -> Node:
        words = mark_transposes(glossary.classify(statement.body), (*declared, *listed))
        tree = read_expression(words, text)
        return (written_out(tree, 2) if is_surface else tree).substitute(respell)

    def spelled(word: Token) -> Token:
        return token("NAME", spellings[split_subscript(word)], word)

    tree = read(equation)
    definitions = _definitions(tree, list(map(spelled, defined)), list(map(read, helpers)), columns)
    taken = {*columns, *definitions}
    arguments = list(map(spelled, equation.arguments))
    expanded = multiply_out(expand(tree, definitions), arguments, respell, size)
    variables = [spelled(name) for name in equation.arguments if name not in equation.parameters]
    found = None if is_surface else find_variables(expanded, list(map(str, variables)), listed, size, spellings)
    if not is_surface:
        if found is None or len(found.names) == 2:
            return parse(text, columns, sliders)
        expanded = sliced(expanded, len(found.names), found.stem, found.first).substitute(respell)
    free = [name for name in _names(expanded, {}) if name.text not in taken and not Slice.named(name.text)]
    for name in free:
        if name.text not in declared and not (found and split_subscript(name.text)[0] == found.stem):
            check_name(name, set(spellings))
    names = list(dict.fromkeys(name.text for name in free))
    check_arguments(variables if found else arguments[:2], arguments, taken)
    coordinates = found.names if found else choose_coordinates(arguments, names, taken)
    parameters = tuple(name for name in names if name not in coordinates)
    unlisted = [name for name in free if name.text in parameters and name.text not in listed]
    for slip in slips:
        if any(0 <= name.span[0] - slip.position < slip.length for name in unlisted):
            raise slip
    if not found:
        check_dimensions(variables, coordinates, unlisted)
    title = str(equation.name) if equation.name and equation.arguments else "f"
    return Formula(tree, tuple(definitions.items()), coordinates, parameters, title, expanded, is_sized)


def _stated_size(
    scanned: list[Token], helpers: list[Statement], letters: set[str], dimension: int | None
) -> tuple[int | None, list[Statement], bool]:
    """The number of coordinates, the other definitions, and whether the text states it: as R^5, or as n = 5."""
    stated = [part for part in scanned if part.type == "SPACE"]
    if dimension == 2:
        for space in (space for space in stated if int(space) > 2):
            raise FormulaError(TWO_DIMENSIONS, *span(space))
        return 2, helpers, bool(stated)
    sizing = [each for each in helpers if each.name in letters and len(each.body) == 1 and each.body[0].isdecimal()]
    for size in [*stated, *(each.body[0] for each in sizing)]:
        if not 1 <= float(size) <= MAX_VARIABLES:
            raise FormulaError(f"A formula may have from 1 to {MAX_VARIABLES:,} variables.", *span(size))
        return int(size), [each for each in helpers if each not in sizing], True
    return dimension, helpers, False


def _names(tree: Node, definitions: Mapping[str, Node]) -> list[Node]:
    """Every use of a name, in the order typed."""
    uses = [name for root in (tree, *definitions.values()) for name in root.names()]
    return sorted(uses, key=lambda name: name.span)


def _definitions(tree: Node, names: list[Token], bodies: list[Node], columns: tuple[str, ...]) -> dict[str, Node]:
    definitions = dict(zip(map(str, names), bodies, strict=True))
    used = {name.text for name in _names(tree, definitions)}
    for index, name in enumerate(names):
        if name in names[:index] or name in columns:
            raise FormulaError(f"“{name}” already has a meaning. Give this another name.", *span(name))
    for name in names:
        if name not in used:
            raise FormulaError(f"“{name}” is defined but never used. Use it, or remove it.", *span(name))
    return definitions
