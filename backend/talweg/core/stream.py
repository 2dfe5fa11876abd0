"""How work is handed over piece by piece.

A job is a generator of messages. Whoever drives it can stop between any two, which is how stale work
is cancelled. It yields `SLOW` before anything that may take more than a few milliseconds, so that the
server first sends what is ready and then runs that piece away from the drags.
"""

from collections.abc import Generator, Iterator, Mapping
from enum import Enum
from typing import Any, TypeVar

from talweg.core.jax_settings import own_settings

Result = TypeVar("Result")


class Slow(Enum):
    SLOW = "slow"


SLOW = Slow.SLOW
Message = Mapping[str, Any]
Stream = Generator[Message | Slow, None, None]
# Work that has one result, and no messages on the way.
Work = Generator[Slow, None, Result]


def messages(stream: Stream) -> Iterator[Message]:
    """The messages alone, for callers that have nothing else to do meanwhile."""
    advance = own_settings()(lambda: next(stream, None))
    return (item for item in iter(advance, None) if item is not SLOW)


@own_settings()
def finish(work: Generator[Any, None, Result]) -> Result:
    """Run a generator to its end and give what it returns."""
    while True:
        try:
            next(work)
        except StopIteration as stop:
            return stop.value
