"""`talweg.landscape` at 51², against the loop that the `loss-landscapes` package runs: one point at a time."""

import copy
import time
from collections.abc import Callable

import numpy as np
import torch
from timing import median_seconds, report

import talweg
from own_models import colour_error, trained

SIZE, ROWS = 51, 256
TARGETS = {"2-16-16-2": 3, "64-64-10": 2, "cnn": 2, "transformer": None}


@torch.no_grad()
def one_at_a_time(model: torch.nn.Module, loss: Callable[[torch.nn.Module], torch.Tensor]) -> np.ndarray:
    """It walks the grid by adding a stride to each parameter in place. It finds no plane, and draws no runs."""
    model = copy.deepcopy(model).eval()
    weights, found = list(model.parameters()), np.zeros((SIZE, SIZE))
    across, up = ([1e-3 * torch.randn_like(one) for one in weights] for _ in range(2))
    for row in range(SIZE):
        for column in range(SIZE):
            for one, stride in zip(weights, across, strict=True):
                one.sub_(stride) if row % 2 else one.add_(stride)
            found[row, column] = loss(model).item()
        for one, stride in zip(weights, up, strict=True):
            one.add_(stride)
    return found


def measure(name: str, target: float | None) -> None:
    model, loss, runs = trained(name, ROWS if target else ROWS // 8, steps=200, most=20)

    def landscape(**more: bool) -> talweg.Landscape:
        return talweg.landscape(model, loss, runs["Adam"], SIZE, progress=False, **more)

    theirs, ours = (median_seconds(work, 3) for work in (lambda: one_at_a_time(model, loss), landscape))
    ratio, found = theirs / ours, landscape()
    measured = f"{ratio:.1f}× ({1e3 * ours:.0f} ms, {1e3 * theirs:.0f} ms)"
    report(f"Landscape of {name}, with 20 checkpoints", measured, *((f"{target}×", ratio >= target) if target else ()))
    error = colour_error(found.loss, landscape(interpolate=False).loss)
    measured = f"{found.interpolated.mean():.0%} of the points, off by at most {error:.2%} of the colours"
    report("  interpolated", measured, "1%", error < 0.01)
    began = time.perf_counter()
    _ = found.sharpness
    report("  its sharpness, when the figure is first shown", f"{1e3 * (time.perf_counter() - began):.0f} ms")


torch.set_num_threads(1)
for name, target in TARGETS.items():
    measure(name, target)
