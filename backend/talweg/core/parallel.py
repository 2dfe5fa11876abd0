"""Spreads tiles of work over the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import Any, TypeVar

from talweg.core.jax_settings import thread_pool
from talweg.core.seam import replaceable
from talweg.core.stream import SLOW, Stream, items

Item = TypeVar("Item")

_CORES = os.cpu_count() or 1
_pool = thread_pool(_CORES, "tile")


@replaceable
def in_parallel(work: Callable[[Any], Item], tiles: Iterable[Any]) -> Stream[Item]:
    """`work(tile)` for each tile, in order, each after a `SLOW`. Closing it drops the tiles not yet begun."""
    remaining = iter(tiles)
    ahead: deque[Future[Item]] = deque()
    try:
        while True:
            yield SLOW
            while len(ahead) < 2 * _CORES and (tile := next(remaining, None)) is not None:
                ahead.append(_pool.submit(work, tile))
            if not ahead:
                return
            yield ahead.popleft().result()
    finally:
        for future in ahead:
            future.cancel()


def at_once(work: Callable[[Any], Item], tiles: Iterable[Any]) -> list[Item]:
    """`work(tile)` for each tile, with no chance to stop between them."""
    return list(items(in_parallel(work, tiles)))
