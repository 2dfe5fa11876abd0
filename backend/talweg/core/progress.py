"""The bar that long work shows while it runs."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from tqdm import tqdm

_SHARE = "{l_bar}{bar}| {elapsed}<{remaining}"


def is_watched() -> bool:
    """Whether errors go to a terminal or a notebook, and not to a log."""
    return sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")


def progress_bar(title: str, items: Iterable[Any] | None = None, *, is_shown: bool, **counting: Any) -> "tqdm[Any]":
    """It comes after a second, and leaves no trace. `counting` is tqdm's `total` and `unit`."""
    return tqdm(items, desc=title, delay=1, leave=False, disable=not is_shown, **counting)


@contextmanager
def share_bar(title: str, *, is_shown: bool) -> Iterator[Callable[[float], object]]:
    """Gives a function that takes the share that is done."""
    with progress_bar(title, is_shown=is_shown, total=1, bar_format=_SHARE) as bar:
        yield lambda share: bar.update(share - bar.n)
