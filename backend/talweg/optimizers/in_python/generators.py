"""Gives each run the global random generators for itself."""

import random
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

_lock = threading.RLock()


class _Generator(NamedTuple):
    seed: Callable[[int], object]
    get: Callable[[], Any]
    set: Callable[[Any], object]


def _in_use() -> list[_Generator]:
    found = [
        _Generator(random.seed, random.getstate, random.setstate),
        _Generator(np.random.seed, np.random.get_state, np.random.set_state),
    ]
    if torch := getattr(sys.modules.get("torch"), "default_generator", None):
        found.append(_Generator(torch.manual_seed, torch.get_state, torch.set_state))
    return found


class Generators:
    """Python's, NumPy's and PyTorch's begin at the run's seed, and the user's own streams are left as they were."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._states: dict[int, Any] = {}

    @contextmanager
    def lent(self) -> Iterator[None]:
        """One thread at a time."""
        with _lock:
            generators = _in_use()
            users = [generator.get() for generator in generators]
            try:
                for place, generator in enumerate(generators):
                    generator.set(self._states[place]) if place in self._states else generator.seed(self._seed)
                yield
            finally:
                for place, generator in enumerate(generators):
                    self._states[place] = generator.get()
                    generator.set(users[place])
