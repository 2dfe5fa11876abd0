"""Compiles what a first visitor needs, while the server already answers."""

import gc

from talweg.core.stream import SLOW, Stream
from talweg.jobs import perform
from talweg.jobs.declaration import Message
from talweg.server.scheduler import Scheduler

_OPENING = {"surface": "rosenbrock"}


def _opening_programs() -> Stream[Message]:
    yield SLOW
    for fine in (True, False):
        yield from perform("grid", _OPENING, {"window": ((0, 1), (0, 1)), "fine": fine})
    for job in ("paths", "floor", "catalogue"):
        yield from perform(job, _OPENING, {})


async def warm_up(scheduler: Scheduler) -> None:
    async for _ in scheduler.slices(_opening_programs(), lambda message: b""):
        pass
    # A full collection would stop every drag to walk through all that JAX has loaded.
    gc.freeze()
