"""How work is handed over piece by piece.

Long work is a generator, so whoever drives it can stop between any two pieces. That is how stale work is
cancelled. It yields `SLOW` before anything that may take more than a few milliseconds, so that the server
first sends what is ready, and then runs that piece on another thread than the drags.
"""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from typing import Any, TypeVar

from talweg.core.jax_settings import own_settings

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Slow:
    # Work elsewhere that the next piece waits for. A driver with other things to do comes back when it is done.
    until: Future[Any] | None = None


SLOW = Slow()
# Work that gives items as it goes.
Stream = Generator[Item | Slow, None, None]
# Work that has one result. Use as `result = yield from work`.
Work = Generator[Slow, None, Result]


def items(stream: Stream[Item]) -> Iterator[Item]:
    """The items alone, for callers that have nothing else to do meanwhile."""
    advance = own_settings()(lambda: next(stream, None))
    return (item for item in iter(advance, None) if not isinstance(item, Slow))


def mapped(convert: Callable[[Item], Result], stream: Stream[Item]) -> Stream[Result]:
    for item in stream:
        yield item if isinstance(item, Slow) else convert(item)


def collected(stream: Stream[Item]) -> Work[list[Item]]:
    found: list[Item] = []
    for item in stream:
        if isinstance(item, Slow):
            yield item
        else:
            found.append(item)
    return found


def each(works: Iterable[Work[Result]]) -> Work[list[Result]]:
    """The result of each, one after the other."""
    results = []
    for work in works:
        results.append((yield from work))
    return results


def reporting(work: Work[Result], share: Callable[[], float]) -> Generator[Slow | float, None, Result]:
    """The same work, which also gives the `share` that is done whenever that has grown by a hundredth."""
    told = share()
    with closing(work):
        while True:
            try:
                yield next(work)
            except StopIteration as stop:
                return stop.value
            if (now := share()) >= told + 0.01:
                yield (told := now)


def ready(result: Result) -> Work[Result]:
    """Work that is already done."""
    yield from ()
    return result


@own_settings()
def finish(work: Generator[Any, None, Result]) -> Result:
    """Run a generator to its end and give what it returns."""
    while True:
        try:
            next(work)
        except StopIteration as stop:
            return stop.value
