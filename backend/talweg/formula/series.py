r"""Sums and products such as \sum_{i=1}^{n}: written out term by term, or kept whole over a slice of the point."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from .errors import FormulaError
from .tree import Node, apply, combine, number
from .vocabulary import split_subscript

MAX_TERMS = 50
# Of sums over the coordinates, one inside another.
MAX_SLICED_TERMS = 10**6
SERIES = re.compile(
    r"\\(?P<kind>sum|prod)(?:\\limits)?_[{(]?(?P<index>[a-z])(?:=(?P<first>\d{1,5}))?[})]?"
    r"(?:\^[{(]?(?:(?P<last>\d{1,5})|(?P<size>[ndND])(?P<offset>[+-]\d)?)[})]?)?"
)


class Slice(NamedTuple):
    """What a name stands for inside a series that is kept whole: a value for each term."""

    # Whether the values are coordinates, from the place `first` on. Otherwise they count up from `first`.
    of_point: int
    first: int
    terms: int
    # How many series lie around this one. Each has an axis of its own, counted from the last.
    depth: int

    @property
    def name(self) -> str:
        return "@" + ",".join(map(str, self))

    @classmethod
    def named(cls, name: str) -> "Slice | None":
        return cls(*map(int, name[1:].split(","))) if name.startswith("@") else None


def bounds(series: Node) -> re.Match[str]:
    """A "series" holds its "bounds" as they were typed, and then its term."""
    parts = SERIES.fullmatch(series.args[0].text)
    assert parts
    return parts


def _indices(series: Node, size: int) -> range:
    parts = bounds(series)
    return range(int(parts["first"] or 1), int(parts["last"] or size) + int(parts["offset"] or 0) + 1)


def shift_of(name: Node, letter: str) -> int | None:
    """The k of x_{i+k}, if the name has that letter as its subscript."""
    found = re.fullmatch(letter + r"([+-]\d+)?", split_subscript(name.text)[1])
    return int(found[1] or 0) if found else None


def uses(node: Node, size: int, around: tuple[Node, ...] = ()) -> Iterator[tuple[Node, range | None]]:
    """Each name but a series' own letter, and the subscripts that a series runs it through."""
    if node.op == "name":
        for series in around:
            letter, indices = bounds(series)["index"], _indices(series, size)
            if node.text == letter:
                return
            if (shift := shift_of(node, letter)) is not None:
                yield node, range(indices.start + shift, indices.stop + shift)
                return
        yield node, None
    for arg in node.args:
        yield from uses(arg, size, (node, *around) if node.op == "series" else around)


def _term_by_term(series: Node, term: Node, size: int) -> Node:
    parts, indices = bounds(series), _indices(series, size)
    if not 1 <= len(indices) <= MAX_TERMS:
        raise FormulaError(f"A sum or product takes from 1 to {MAX_TERMS} terms.", *series.args[0].span)

    def at(index: int) -> Node:
        def fill(name: Node) -> Node:
            if (shift := shift_of(name, parts["index"])) is not None:
                return replace(name, text=f"{split_subscript(name.text)[0]}_{index + shift}")
            return number(index, name.span) if name.text == parts["index"] else name

        return term.substitute(fill)

    return combine("sum" if parts["kind"] == "sum" else "product", list(map(at, indices)))


def _has_series(tree: Node) -> bool:
    return any(node.op == "series" for node in tree.walk())


def written_out(node: Node, size: int) -> Node:
    """With each series as its terms, for an n of `size`."""
    if not _has_series(node):
        return node
    args = [written_out(arg, size) for arg in node.args]
    return _term_by_term(node, args[1], size) if node.op == "series" else apply(node.op, *args, at=node.span)


def sliced(node: Node, size: int, stem: str, first: int, depth: int = 0, terms: int = 1) -> Node:
    """With each series kept whole, over the coordinates named `stem` from `first` on, unless it has others' names."""
    if not _has_series(node):
        return node
    if node.op != "series":
        return apply(node.op, *(sliced(arg, size, stem, first, depth, terms) for arg in node.args), at=node.span)
    parts, indices, at = bounds(node), _indices(node, size), node.args[0].span
    if not 1 <= terms * len(indices) <= MAX_SLICED_TERMS:
        raise FormulaError(f"Sums and products take from 1 to {MAX_SLICED_TERMS:,} terms in all.", *at)
    letter, term = parts["index"], sliced(node.args[1], size, stem, first, depth + 1, terms * len(indices))
    if any(shift_of(name, letter) is not None and split_subscript(name.text)[0] != stem for name in term.names()):
        return _term_by_term(node, term, size)
    counter = Node("name", text=Slice(0, indices.start, len(indices), depth).name, span=at)

    def fill(name: Node) -> Node:
        if (shift := shift_of(name, letter)) is not None:
            return replace(name, text=Slice(1, indices.start + shift - first, len(indices), depth).name)
        return counter if name.text == letter else name

    return apply(f"{parts['kind']}_over", term.substitute(fill), counter, number(depth, at))


def work(node: Node) -> int:
    """The operations that a tree takes, counting each term of its series."""
    if node.op in ("sum_over", "prod_over") and (counter := Slice.named(node.args[1].text)):
        return counter.terms * work(node.args[0])
    return 1 + sum(map(work, node.args))
