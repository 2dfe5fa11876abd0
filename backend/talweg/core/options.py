"""Declarations of the numbers, switches and choices that a user can set.

Validation, the page's controls and the reference tables all come from these.
"""

from dataclasses import dataclass
from numbers import Real
from typing import Literal

from talweg.core.errors import SceneError, quoted, unknown
from talweg.core.names import find_name

Value = bool | int | float | str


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
    kind: Literal["number", "integer", "toggle", "choice"] = "number"
    # In TeX, as the update rule writes it.
    symbol: str = ""
    # What the slider covers. `complement` spreads the values near 1, as momentum needs.
    range: tuple[float, float] = (0, 1)
    scale: Literal["linear", "log", "complement"] = "linear"
    # What a scene may hold, where that is more than the slider covers.
    limits: tuple[float, float] | None = None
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

    def checked(self, value: object, owner: str = "") -> Value:
        """The value as a scene stores it. `owner` is the path of the object that holds the option."""
        if self.kind == "toggle":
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
        """The value as a program takes it: a choice is its index."""
        return self.choices.index(value) if isinstance(value, str) else value


def toggle(name: str, label: str, default: bool, help: str, group: str = "") -> Option:
    return Option(name, label, default, help, kind="toggle", group=group)


def choice(name: str, label: str, choices: tuple[str, ...], help: str, group: str = "") -> Option:
    """A choice that defaults to the first."""
    return Option(name, label, choices[0], help, kind="choice", choices=choices, group=group)


def count(name: str, label: str, default: int, help: str, low: int, high: int, group: str = "") -> Option:
    return Option(
        name, label, default, help, "integer", range=(max(low, 1), high), scale="log", limits=(low, high), group=group
    )
