"""The user's own optimizer, against the loop that they would write."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from timing import report

import talweg

STEPS, START, REPEATS = 1000, [-1.2, 1.0], 15


def plain_loop(kind: Any, **options: Any) -> np.ndarray:
    point = torch.tensor(START, dtype=torch.float64, requires_grad=True)
    optimizer, path = kind([point], **options), [START]
    for _ in range(STEPS):
        optimizer.zero_grad()
        x, y = point
        ((1 - x) ** 2 + 100 * (y - x**2) ** 2).backward()
        optimizer.step()
        path.append(point.tolist())
    return np.array(path)


def in_talweg(kind: Any, **options: Any) -> np.ndarray:
    scene = {"surface": "rosenbrock", "start": START, "steps": STEPS, "runs": [{"optimizer": kind, **options}]}
    return talweg.run(scene).runs[0].path


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def main() -> None:
    for kind, options in (
        (torch.optim.Adam, {"lr": 0.01}),
        (torch.optim.SGD, {"lr": 1e-4, "momentum": 0.9}),
        (torch.optim.RMSprop, {"lr": 1e-5}),
    ):
        both = [partial(way, kind, **options) for way in (plain_loop, in_talweg)]
        gap = np.abs(both[0]() - both[1]()).max()
        # In turns, so that a change of load meets both.
        plain, ours = map(statistics.median, zip(*([*map(seconds, both)] for _ in range(REPEATS)), strict=True))
        measured = f"{plain / ours:.1f}× ({1000 * ours:.0f} ms against {1000 * plain:.0f} ms), {gap:.0e} apart"
        what = f"{STEPS:,} steps of torch.optim.{kind.__name__}, against a plain PyTorch loop"
        report(what, measured, "2.5×, within 1e-8", bool(plain / ours >= 2.5 and gap <= 1e-8))


if __name__ == "__main__":
    main()
