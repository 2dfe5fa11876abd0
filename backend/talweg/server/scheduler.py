"""Runs jobs on worker threads, a slice at a time. Quick and slow slices have separate queues, so drags never wait."""

import asyncio
import logging
import math
import os
import sys
import time
from collections.abc import AsyncGenerator, Callable
from concurrent.futures import Future
from functools import partial
from itertools import count
from queue import PriorityQueue
from typing import Any, Generic, NamedTuple, TypeVar

from talweg.core.errors import SceneError
from talweg.core.jax_settings import thread_pool
from talweg.core.stream import Slow, Stream
from talweg.jobs.declaration import Message
from talweg.jobs.wire import Done, Failure

_log = logging.getLogger(__name__)

# More threads than cores, so that a compile of several seconds shares a core instead of blocking it.
_SLOW_THREADS = 2 + (os.cpu_count() or 1)
# Enough to favour drags, but not so much that other programs on the machine starve a compile.
_NICENESS = 5
# A quick slice that runs longer than this continues in the slow queue.
_QUICK_SECONDS = 0.015
# A job keeps its place in the queue for this long, and then gives way to those that have had less.
_TURN_SECONDS = 0.5
# While a job waits for a compile, its caller can drop it this often.
_WAIT_SECONDS = 0.05


Encoded = TypeVar("Encoded")


class Slice(NamedTuple, Generic[Encoded]):
    """What a job produced in one turn on a worker thread."""

    output: list[Encoded]
    was_slow: bool
    # Whether it took too long for the quick queue.
    overdue: bool
    next_is_slow: bool = False
    last: bool = False
    # What the next slice waits for.
    awaited: Future[Any] | None = None
    # How long it took.
    seconds: float = 0.0


def _take_slice(stream: Stream[Message], slow: bool, encode: Callable[[Message], Encoded]) -> Slice[Encoded]:
    """Run up to the next slow piece. A slow piece also ends at its first message, which is sent at once."""
    output: list[Encoded] = []
    ending: Message = Done(type="done")
    began = time.thread_time()

    def overdue() -> bool:
        return time.thread_time() - began > _QUICK_SECONDS

    try:
        for item in stream:
            if isinstance(item, Slow):
                return Slice(output, slow, overdue(), next_is_slow=True, awaited=item.until)
            output.append(encode(item))
            if slow or overdue():
                return Slice(output, slow, overdue(), next_is_slow=overdue())
    except SceneError as error:
        ending = Failure(type="failure", field=error.field, remedy=error.remedy, span=error.span)
    except Exception:
        _log.exception("A job failed")
        remedy = "The server could not compute this. Its log has the details."
        ending = Failure(type="failure", field="", remedy=remedy, span=None)
    return Slice([*output, encode(ending)], slow, overdue(), last=True)


def _lower_priority() -> None:
    """Let drags have the cores first. Only on Linux does this apply to one thread."""
    if sys.platform == "linux":
        os.nice(_NICENESS)


class Scheduler:
    def __init__(self) -> None:
        self.quick = thread_pool(1, "quick")
        self.slow = thread_pool(_SLOW_THREADS, "slow", _lower_priority)
        # Slow slices that are running or waiting.
        self.slow_queue_length = 0
        self._queue: PriorityQueue[tuple[tuple[int, int], Future[Any], Callable[[], Any]]] = PriorityQueue()
        self._arrivals = count()

    def _take_next(self) -> None:
        _, work, take = self._queue.get_nowait()
        if work.set_running_or_notify_cancel():
            work.set_result(take())

    async def slices(
        self, stream: Stream[Message], encode: Callable[[Message], Encoded], slow: bool = False
    ) -> AsyncGenerator[Slice[Encoded], None]:
        """Nothing is computed while the caller holds a slice, so a slow reader slows only its own job.

        Slow jobs finish in the order of their arrival, where equal shares would have all of them finish last.
        """
        arrival, seconds = next(self._arrivals), 0.0

        def take(slow: bool) -> Slice[Encoded]:
            nonlocal seconds
            began = time.monotonic()
            piece = _take_slice(stream, slow, encode)._replace(seconds=time.monotonic() - began)
            seconds += piece.seconds
            return piece

        try:
            while True:
                work: Future[Slice[Encoded]] = Future() if slow else self.quick.submit(take, slow)
                if slow:
                    turns = int(math.log2(1 + seconds / _TURN_SECONDS))
                    self._queue.put(((turns, arrival), work, partial(take, slow)))
                    self.slow.submit(self._take_next)
                self.slow_queue_length += slow
                try:
                    piece = await asyncio.wrap_future(work)
                finally:
                    self.slow_queue_length -= slow
                yield piece
                if piece.last:
                    return
                while piece.awaited and not piece.awaited.done():
                    await asyncio.sleep(_WAIT_SECONDS)
                    yield piece._replace(output=[], seconds=0.0)
                slow = piece.next_is_slow
        finally:
            # Free what the job holds now, not at the next garbage collection.
            work.add_done_callback(lambda _: stream.close())

    def close(self) -> None:
        for pool in (self.quick, self.slow):
            pool.shutdown(wait=False, cancel_futures=True)
