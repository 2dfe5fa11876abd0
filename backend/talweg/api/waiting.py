"""Shows how far a map is, while it waits for optimizers in Python."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from talweg.core.progress import is_watched, share_bar
from talweg.problems.runs import optimizer_of
from talweg.scene import Run

Item = TypeVar("Item")


def with_progress(work: Iterable[Item], runs: Iterable[Run], share: float | Callable[[Item], float]) -> list[Item]:
    """All its items. `share` is that of each, or gives the share done by one. Only a terminal or notebook shows it."""
    found: list[Item] = []
    is_slow = any(optimizer_of(run).runs_in_python for run in runs)
    with share_bar("Stepping in Python", is_shown=is_slow and is_watched()) as show:
        for item in work:
            found.append(item)
            show(share(item) if callable(share) else min(1, share * len(found)))
    return found
