"""Makes sliders of the arguments that the user's optimizer takes, going by their names and defaults."""

import inspect
import math
import re
from collections.abc import Collection, Mapping
from copy import deepcopy
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple, get_args, get_origin

from talweg.core.limits import MAX_COORDINATE
from talweg.core.options import Option, Value

# The default of an argument that has none.
REQUIRED = inspect.Parameter.empty
# These choose how PyTorch computes a step, or turn the problem upside down.
_NOT_SLIDERS = {"foreach", "fused", "capturable", "differentiable", "maximize"}
_MEMORY = re.compile(r"beta|momentum|^b\d$|^mu$")
_MINOR = re.compile(r"eps|weight_|beta[2-9]")
# Up to this many sliders all show on the folded card.
_FEW = 2


class Argument(NamedTuple):
    default: Any
    annotation: Any = None


class Sliders(NamedTuple):
    options: tuple[Option, ...]
    # By argument: the name of its option, or one for each entry of a tuple.
    sources: Mapping[str, str | tuple[str, ...]]
    # Arguments that were given, and can be no slider.
    fixed: Mapping[str, Any]

    def arguments(self, values: Mapping[str, Value]) -> dict[str, Any]:
        """As the code takes them. A whole number stays an `int` if its default is one."""
        own: dict[str, Any] = {option.name: values[option.name] for option in self.options}
        for option in self.options:
            if type(option.default) is int and own[option.name] % 1 == 0:
                own[option.name] = int(own[option.name])
        copies = {
            name: deepcopy(value) if isinstance(value, Collection) else value for name, value in self.fixed.items()
        }
        return copies | {
            name: own[source] if isinstance(source, str) else tuple(map(own.get, source))
            for name, source in self.sources.items()
        }


def is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and abs(float(value)) <= MAX_COORDINATE


def _is_tuple(value: Any) -> bool:
    return isinstance(value, tuple | list) and 0 < len(value) <= 8 and all(map(is_number, value))


def _number(name: str, value: Any, annotation: Any) -> Option:
    """Its limits are wide: the optimizer refuses what it cannot take."""
    written = getattr(annotation, "__name__", "") if isinstance(annotation, type) else str(annotation)
    is_int = isinstance(value, Integral) and "float" not in written
    default = int(value) if is_int else float(value)
    option = Option(name, name.replace("_", " "), default, limits=(-MAX_COORDINATE, MAX_COORDINATE))
    # `momentum=0` is no count.
    if is_int and (default > 1 or re.search(r"\bint\b", written)):
        if default > 10:
            return replace(option, kind="integer", range=(1, 10 * default), scale="log")
        return replace(option, kind="integer", range=(min(default, 1), max(10, 4 * default)))
    if 0.5 <= default < 1 or (0 <= default < 1 and _MEMORY.search(name)):
        top = max(0.999 if default < 0.99 else 0.9999, default)
        return replace(option, range=(0, top), scale="complement")
    if name == "weight_decay" and 0 <= default <= 10:
        return replace(option, range=(1e-5, 10), scale="log", limits=(0, MAX_COORDINATE))
    if default <= 0:
        return replace(option, range=(2 * default, 0) if default else (0, 1))
    decade = 10.0 ** round(math.log10(default))
    return replace(option, range=(decade / 1e4, 1) if default < 1e-4 else (decade / 100, decade * 100), scale="log")


def _entry_names(name: str, count: int, taken: Collection[str]) -> tuple[str, ...]:
    names = tuple(f"beta{place + 1}" for place in range(count))
    is_free = name == "betas" and not any(each in taken for each in names)
    return names if is_free else tuple(f"{name}_{place + 1}" for place in range(count))


def _options(name: str, argument: Argument, taken: Collection[str]) -> list[Option]:
    (default, annotation), label = argument, name.replace("_", " ")
    if isinstance(default, bool):
        return [Option(name, label, default, kind="toggle")]
    if isinstance(default, str) and get_origin(annotation) is Literal and default in get_args(annotation):
        choices = tuple(choice for choice in get_args(annotation) if isinstance(choice, str))
        return [Option(name, label, default, kind="choice", choices=choices)]
    if _is_tuple(default):
        names = _entry_names(name, len(default), taken)
        return [_number(own, entry, annotation) for own, entry in zip(names, default, strict=True)]
    return [_number(name, default, annotation)] if is_number(default) else []


def sliders_of(
    arguments: Mapping[str, Argument],
    given: Mapping[str, Any],
    declared: Mapping[str, Option],
    reserved: Collection[str],
) -> Sliders:
    """`given` are values for further arguments, and `declared` are the user's own sliders.

    An argument with a `reserved` name, which every run has for something else, gets "own_" before it.
    """
    options: list[Option] = []
    sources: dict[str, str | tuple[str, ...]] = {}
    wanted = {name: argument for name, argument in arguments.items() if name not in _NOT_SLIDERS}
    wanted |= {name: Argument(value) for name, value in given.items()}
    for name in {**wanted, **declared}:
        own = [declared[name]] if name in declared else _options(name, wanted[name], wanted)
        own = [replace(option, name=f"own_{option.name}") if option.name in reserved else option for option in own]
        if own:
            is_tuple = name not in declared and _is_tuple(wanted[name].default)
            sources[name] = tuple(option.name for option in own) if is_tuple else own[0].name
            options += own
    numbers = [option for option in options if option.kind == "number" and not _MINOR.match(option.name)]
    main = numbers if len(numbers) <= _FEW else numbers[:1]
    shown = tuple(replace(option, group="main") if option in main and not declared else option for option in options)
    return Sliders(shown, sources, {name: value for name, value in given.items() if name not in sources})
