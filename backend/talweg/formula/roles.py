"""Which names are coordinates, and what the defined ones stand for."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from lark import Token

from .errors import TWO_DIMENSIONS, FormulaError, span
from .tree import Node
from .vocabulary import split_subscript

_USUAL_PAIRS = [("w", "b"), ("u", "v"), ("m", "b"), ("m", "c"), ("p", "q"), ("s", "t"), ("alpha", "beta")]


def check_arguments(coordinates: list[Token], arguments: list[Token], taken: set[str]) -> None:
    for argument in coordinates:
        if argument in taken or arguments.count(argument) > 1:
            message = f"“{argument}” is a coordinate and also something else. Rename one of them."
            raise FormulaError(message, *span(argument))


def choose_coordinates(arguments: list[Token], free: list[str], taken: set[str]) -> tuple[str, str]:
    """The first two arguments or, without them, the likeliest pair among the free names."""
    if len(arguments) >= 2:
        return str(arguments[0]), str(arguments[1])
    spelled = {split_subscript(name): name for name in free}
    if arguments and arguments[0] in free and not split_subscript(arguments[0])[1]:
        return _complete([str(arguments[0])], taken)
    stems = [split_subscript(argument)[0] for argument in arguments]
    if not stems and {"x", "y"} & set(free) and not {"x", "y"} & taken:
        return "x", "y"
    for stem in [*stems, "x", "X", "w", "theta", *(stem for stem, _ in spelled)]:
        first, second = ("0", "1") if (stem, "0") in spelled else ("1", "2")
        present = sum((stem, index) in spelled for index in (first, second))
        if present == 2 or (present == 1 and (stem in (*stems, "x") or len(free) == 1)):
            pair = (
                spelled.get((stem, first), f"{stem}_{first}"),
                spelled.get((stem, second), f"{stem}_{second}"),
            )
            if not taken & set(pair):
                return pair
    usual = [pair for pair in _USUAL_PAIRS if set(pair) <= set(free)]
    return usual[0] if usual else _complete(sorted(free[:2]), taken)


def _complete(names: list[str], taken: set[str]) -> tuple[str, str]:
    spare = ["y", "x"] if names else ["x", "y"]
    spare += [f"x_{index}" for index in range(1, len(taken) + 4)]
    first, second, *_ = names + [name for name in spare if name not in taken and name not in names]
    return first, second


def check_dimensions(arguments: list[Token], coordinates: tuple[str, ...], sliders: list[Node]) -> None:
    """Refuse a slider that the left side makes a coordinate: the z of f(x, y, z), or the x_3 of f(x)."""
    stems = {split_subscript(name)[0] for name in (*arguments, *coordinates)}
    is_vector = len(arguments) == 1 and len(stems) == 1
    for slider in sliders:
        stem, subscript = split_subscript(slider.text)
        if slider.text in arguments or (is_vector and stem in stems and subscript.isdigit()):
            remedy = f"Remove it or, to make it a slider, begin with f({', '.join(coordinates)}) =."
            raise FormulaError(f"{TWO_DIMENSIONS} “{slider.text}” would be a third. {remedy}", *slider.span)


def check_name(name: Node, everything: set[tuple[str, str]]) -> None:
    """Refuse a free name that is more likely a slip than a slider."""
    stem, subscript = split_subscript(name.text)
    if "+" in subscript or "-" in subscript:
        raise FormulaError("A subscript must be a number or a word, as in x_1.", *name.span)
    lost_power = stem in ("x", "y") and name.text == stem + subscript and subscript not in ("", "0", "1")
    if lost_power and (stem, "1") not in everything:
        message = f"Write {stem}^{subscript} for a power, or {stem}_{subscript} for a name."
        raise FormulaError(f"“{name.text}” is ambiguous. {message}", *name.span)


def expand(tree: Node, definitions: Mapping[str, Node]) -> Node:
    """The tree with its definitions written in. Every use of a definition is the same object."""
    uses = {name: [used.text for used in body.names()] for name, body in definitions.items()}
    try:
        order = [name for name in TopologicalSorter(uses).static_order() if name in definitions]
    except CycleError as error:
        name = error.args[1][0]
        message = f"“{name}” is defined in terms of itself. Give the new value another name."
        raise FormulaError(message, *definitions[name].span) from None
    expanded: dict[str, Node] = {}

    def meaning(name: Node) -> Node:
        return expanded.get(name.text, name)

    for name in order:
        expanded[name] = definitions[name].substitute(meaning)
    return tree.substitute(meaning)
