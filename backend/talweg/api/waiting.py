"""Shows how far a map is, while it waits for optimizers in Python."""

import sys
from collections.abc import Callable, Iterable
from typing import TypeVar

from talweg.problems.runs import optimizer_of
from talweg.scene import Run

Item = TypeVar("Item")


def with_progress(work: Iterable[Item], runs: Iterable[Run], share: float | Callable[[Item], float]) -> list[Item]:
    """All its items. `share` is that of each, or gives the share done by one. Only a terminal or notebook shows it."""
    is_watched = sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")
    if not (is_watched and any(optimizer_of(run).runs_in_python for run in runs)):
        return list(work)
    found: list[Item] = []
    shown = ""
    try:
        for item in work:
            found.append(item)
            done = share(item) if callable(share) else min(1, share * len(found))
            if (text := f"Stepping in Python: {done:4.0%}") != shown:
                print(f"\r{(shown := text)}", end="", file=sys.stderr, flush=True)
    finally:
        print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)
    return found
