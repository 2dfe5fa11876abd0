"""Finds what a name means, however it is capitalised, spaced or hyphenated."""

import unicodedata
from collections.abc import Callable, Collection, Iterable


def _letters(name: str) -> str:
    """`Müller–Brown` and `muller_brown` give the same."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name[:200]).casefold()))


def find_name(
    given: str, known: Collection[str], aliases: Callable[[str], Iterable[str]] = lambda name: ()
) -> str | None:
    """The known name that `given` stands for. An exact match comes first, then a spelling, then an alias."""
    if given in known:
        return given
    letters = _letters(given)
    spelt = (name for name in known if _letters(name) == letters)
    aliased = (name for name in known if letters in map(_letters, aliases(name)))
    return (next(spelt, None) or next(aliased, None)) if letters else None
