"""The error that every interface shows for a bad scene."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class SceneError(ValueError):
    """A scene that cannot be run. The text names the field and the remedy."""

    def __init__(self, field: str, remedy: str, span: tuple[int, int] | None = None) -> None:
        super().__init__(f"{field}: {remedy}" if field else remedy)
        self.field = field
        self.remedy = remedy
        # Where in a typed text the fault lies: (position, length).
        self.span = span

    def __reduce__(self) -> tuple[Any, ...]:
        # By default pickle would call the constructor with the joined text alone.
        return type(self).__new__, (type(self), *self.args), vars(self)


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    text = repr(value)
    return text if len(text) <= 50 else text[:47] + "..."


def keys(names: Iterable[str]) -> str:
    """Options or choices, for a remedy. The page shows a name in double quotes as its control is labelled."""
    return ", ".join(f'"{name}"' for name in names)


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that a name is unknown, and suggest the nearest one."""
    names = list(known)
    nearest = get_close_matches(name[:50].lower(), names, n=1)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(names) or 'none'}."
    return f"unknown {kind} {quoted(name)}. {hint}"


def check_size(field: str, size: int, largest: int) -> None:
    if size > largest:
        raise SceneError(
            field, f"{size} is too much work for this scene. Use at most {largest}, or fewer steps or runs."
        )
