"""The global random generators that users' code may draw from, and how to leave them as they were."""

import random
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import numpy as np

_lock = threading.RLock()


class Generator(NamedTuple):
    get: Callable[[], Any]
    set: Callable[[Any], object]
    seed: Callable[[int], object]


def global_generators() -> list[Generator]:
    found = [
        Generator(random.getstate, random.setstate, random.seed),
        Generator(np.random.get_state, np.random.set_state, np.random.seed),
    ]
    if torch := getattr(sys.modules.get("torch"), "default_generator", None):
        found.append(Generator(torch.get_state, torch.set_state, torch.manual_seed))
    return found


@contextmanager
def restored(generators: Iterable[Generator]) -> Iterator[None]:
    with ExitStack() as undo:
        for generator in generators:
            undo.callback(generator.set, generator.get())
        yield


class Generators:
    """A run's own streams. They begin at its seed, and the user's are left as they were."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._states: dict[int, Any] = {}

    @contextmanager
    def lent(self) -> Iterator[None]:
        """One thread at a time."""
        with _lock, restored(generators := global_generators()):
            for place, generator in enumerate(generators):
                generator.set(self._states[place]) if place in self._states else generator.seed(self._seed)
            try:
                yield
            finally:
                self._states = {place: generator.get() for place, generator in enumerate(generators)}
