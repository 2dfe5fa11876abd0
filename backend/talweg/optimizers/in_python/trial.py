"""A few steps on a small loss, which show what the user's optimizer needs."""

import math
import warnings
from typing import NamedTuple

import numpy as np

from talweg.optimizers.in_python.faults import Fault
from talweg.optimizers.in_python.loop import Loop, Losses
from talweg.optimizers.in_python.rule import Layout, PythonRule

# A surface's parameters, and a layer's.
VECTOR, LAYER = Layout.of([(2,)]), Layout.of([(4, 3), (3,)])
_STEPS = 12


class Trial(NamedTuple):
    points: np.ndarray
    # In a step, on average.
    evaluations: int
    fault: Fault | None
    # The steps taken, or -1 if the optimizer could not even be made.
    progress: int

    def is_like(self, other: "Trial") -> bool:
        return np.array_equal(self.points, other.points, equal_nan=True)


def tried(rule: PythonRule, lr: float, layout: Layout, seed: int = 0, steps: int = _STEPS) -> Trial:
    """At its defaults, on Σ x⁴/4 + c x²/2."""
    size = sum(place.size for place in layout.places)
    start, c = np.cos(np.arange(size) ** 2 + 1.0), np.linspace(1, 3, size)
    losses = Losses(
        lambda index, origin, x: np.array([np.sum(x**4 / 4 + c * x**2 / 2), lr, *(x**3 + c * x)]),
        lambda index, origin, x, vector: (3 * x**2 + c) * vector,
    )
    defaults = {"lr": lr} | {option.name: option.default for option in rule.sliders.options}
    loop = Loop(rule.bound(defaults), start, layout, seed)
    with warnings.catch_warnings(action="ignore"):
        points, spent = loop.take(steps, losses, math.inf)
    return Trial(
        points,
        math.ceil(spent[-1] / len(spent)) if len(spent) else 1,
        loop.fault,
        len(points) - (loop.instance is None),
    )
