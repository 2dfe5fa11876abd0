"""What the benchmarks share. Each reports ratios to a baseline measured in the same run."""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

# The benchmarks drive the real server and browser with the tests' own helpers.
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))


def median_seconds(work: Callable[[], object], repeats: int) -> float:
    """Warm: the first call is not counted."""
    work()
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


@contextmanager
def no_programs_on_disk() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, TALWEG_CACHE_DIR=empty):
        yield


def report(what: str, measured: str, target: str = "", met: bool | None = None) -> None:
    """Print one row of a Markdown table."""
    verdict = {None: "", True: "met", False: "MISSED"}[met]
    print(f"| {what} | {measured} | {target} | {verdict} |", flush=True)
