"""Which names are the variables of a formula in any number of dimensions."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from .errors import MAX_VARIABLES, FormulaError
from .series import uses
from .tree import Node
from .vocabulary import split_subscript

# Unnumbered names, the likeliest variable first.
_LIKELY = ("x", "y", "z", "w", "t", "theta", "u", "v")


class Variables(NamedTuple):
    names: tuple[str, ...]
    # What numbered variables have in common, and the number of the first.
    stem: str = ""
    first: int = 1


def _numbered(found: list[tuple[Node, range | None]]) -> dict[str, list[tuple[Node, range]]]:
    """By stem, each use of a numbered name with its numbers."""
    stems: dict[str, list[tuple[Node, range]]] = {}
    for name, numbers in found:
        stem, subscript = split_subscript(name.text)
        if numbers is None and subscript.isdecimal():
            numbers = range(int(subscript), int(subscript) + 1)
        if numbers is not None:
            stems.setdefault(stem, []).append((name, numbers))
    return stems


def _vector(
    stem: str, used: list[tuple[Node, range]], size: int | None, spellings: Mapping[tuple[str, str], str]
) -> Variables:
    first = min(1, *(numbers.start for _, numbers in used))
    size = size or max(numbers.stop for _, numbers in used) - first
    for name, numbers in used:
        if size > MAX_VARIABLES:
            raise FormulaError(f"A formula may have at most {MAX_VARIABLES:,} variables.", *name.span)
        if first < 0 or numbers.stop > first + size:
            reach = f"{stem}_{first if first < 0 else numbers.stop - 1}"
            remedy = f"There are {size} variables, so change its number, the bounds of its sum, or the start."
            raise FormulaError(f"This reaches {reach}. {remedy}", *name.span)
    names = (spellings.get((stem, str(index)), f"{stem}_{index}") for index in range(first, first + size))
    return Variables(tuple(names), stem, first)


def find_variables(
    tree: Node,
    arguments: list[str],
    sliders: Collection[str],
    size: int | None,
    spellings: Mapping[tuple[str, str], str],
) -> Variables | None:
    """Those that the left side names, or else the likeliest: `size` of them if there are. None where it is a pair."""
    if len(arguments) > 1:
        return Variables((*arguments[:2], *(name for name in arguments[2:] if name not in sliders)))
    found = [use for use in uses(tree, size or 2) if use[0].text not in sliders]
    free = list(dict.fromkeys(name.text for name, numbers in found if numbers is None))
    numbered = _numbered(found)
    if arguments:
        stem, subscript = split_subscript(arguments[0])
        is_vector = stem in numbered and (subscript or arguments[0] not in free)
        return _vector(stem, numbered[stem], size, spellings) if is_vector else Variables((arguments[0],))
    usual = [name for name in "xy" if name in free]
    for stem in () if usual else dict.fromkeys(("x", "w", "theta", *numbered)):
        numbers = {number for _, span in numbered.get(stem, ()) for number in span[:2]}
        if len(numbers) > 1 or (numbers and (stem == "x" or size or len(free) == 1)):
            return _vector(stem, numbered[stem], size, spellings)
    likely = [*(name for name in _LIKELY if name in free), *sorted({*free} - {*_LIKELY})]
    if size and len(usual) <= size <= len(likely):
        return Variables(tuple(likely[:size] if usual else sorted(likely[:size])))
    if len(usual) == 2:
        return Variables(("x", "y", "z")) if "z" in free else None
    return Variables((likely[0],)) if usual or len(free) == 1 else None
