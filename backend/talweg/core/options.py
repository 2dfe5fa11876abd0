"""Declarations of the numbers, switches and choices that a user can set.

Validation, the page's controls and the reference tables all come from these.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Literal

from talweg.core.errors import SceneError, quoted, unknown
from talweg.core.names import find_name

Value = bool | int | float | str
# What a run holds for an option that it leaves to its scene.
AS_SCENE = "scene"


@dataclass(frozen=True)
class Condition:
    """Holds while the option `name` has one of `values`."""

    name: str
    values: tuple[Value, ...]


@dataclass(frozen=True)
class Option:
    name: str
    label: str
    default: Value
    help: str = ""
    kind: Literal["number", "integer", "toggle", "choice", "point"] = "number"
    # In TeX, as the update rule writes it.
    symbol: str = ""
    # What the slider covers. `complement` spreads the values near 1, as momentum needs.
    range: tuple[float, float] = (0, 1)
    scale: Literal["linear", "log", "complement"] = "linear"
    # What a scene may hold, where that is more than the slider covers.
    limits: tuple[float, float] | None = None
    # For a point, the names of its coordinates, if it has other than two.
    choices: tuple[str, ...] = ()
    # Where it shows: "main" on the folded run card, "" beneath, any other name under that heading.
    group: str = ""
    when: Condition | None = None
    # Compiled into the program, so that a change compiles again. Toggles and choices always are.
    structural: bool = False
    # False if it must be compiled in even in an exported page, which then has no control for it.
    traceable: bool = True

    @property
    def compiled_in(self) -> bool:
        return self.structural or self.kind in ("toggle", "choice")

    @property
    def inherits(self) -> bool:
        """Whether it stands for the scene's key of the same name, unless a run sets it."""
        return self.default == AS_SCENE

    def checked(self, value: object, owner: str = "") -> Any:
        """The value as a scene stores it. `owner` is the path of the object that holds the option."""
        if self.inherits and (value is None or (isinstance(value, str) and value == AS_SCENE)):
            return AS_SCENE
        if self.kind == "point":
            size = len(self.choices) or 2
            if isinstance(value, Collection) and not isinstance(value, str | Mapping) and len(value) == size:
                return [replace(self, kind="number", default=0).checked(each, owner) for each in value]
            wanted = "two numbers, such as [1, 2]" if size == 2 else f"a list of {size:,}"
            remedy = f"give {wanted}, not {quoted(value)}."
        elif self.kind == "toggle":
            if isinstance(value, bool):
                return value
            remedy = f"use true or false, not {quoted(value)}."
        elif self.kind == "choice":
            if isinstance(value, str) and (name := find_name(value, self.choices)):
                return name
            remedy = unknown("choice", str(value), self.choices)
        else:
            low, high = self.limits or self.range
            whole = self.kind == "integer"
            is_number = isinstance(value, float | int | Real) and not isinstance(value, bool)
            if is_number and low <= value <= high and not (whole and value % 1):  # type: ignore[operator]
                return int(value) if whole else float(value)  # type: ignore[call-overload, arg-type]
            kind = "whole number" if whole else "number"
            remedy = f"use a {kind} from {low:.10g} to {high:.10g}, not {quoted(value)}."
        raise SceneError(f"{owner}.{self.name}" if owner else self.name, remedy)

    def number(self, value: Value) -> float:
        """The value as a program takes it: a choice is its index, and a number that is left to the scene is NaN."""
        if isinstance(value, str):
            return self.choices.index(value) if self.choices else math.nan
        return value


def toggle(name: str, label: str, default: bool, help: str, group: str = "") -> Option:
    return Option(name, label, default, help, kind="toggle", group=group)


def choice(name: str, label: str, choices: tuple[str, ...], help: str, group: str = "") -> Option:
    """A choice that defaults to the first."""
    return Option(name, label, choices[0], help, kind="choice", choices=choices, group=group)


def count(name: str, label: str, default: int, help: str, low: int, high: int, group: str = "") -> Option:
    return Option(
        name, label, default, help, "integer", range=(max(low, 1), high), scale="log", limits=(low, high), group=group
    )
