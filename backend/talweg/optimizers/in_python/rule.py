"""What the stepping loop needs of the user's code."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from talweg.core.options import Value
from talweg.optimizers.in_python.sliders import Sliders


class Layout(NamedTuple):
    """The arrays that a flat vector of parameters holds."""

    # For each array, the place of each of its entries in the vector.
    places: tuple[np.ndarray, ...]
    # Whether its matrices are a network's, as [inputs, outputs].
    has_layers: bool = False

    @classmethod
    def of(cls, shapes: Iterable[tuple[int, ...]], has_layers: bool = False) -> "Layout":
        shapes = [shape or (1,) for shape in shapes]
        ends = zip(accumulate(map(math.prod, shapes)), shapes, strict=True)
        return cls(tuple(np.arange(end - math.prod(shape), end).reshape(shape) for end, shape in ends), has_layers)


class Objective(NamedTuple):
    """The loss as one step sees it, with that step's batch and noise."""

    # point -> (loss, gradient)
    at: Callable[[np.ndarray], tuple[float, np.ndarray]]
    # (point, vector) -> the Hessian there times the vector
    times_hessian: Callable[[np.ndarray, np.ndarray], np.ndarray]


class Instance(ABC):
    """One run's own copy of the optimizer. Points are flat, and are never changed in place."""

    # Where the next gradient is taken.
    point: np.ndarray

    @abstractmethod
    def set_rate(self, lr: float) -> None: ...

    @abstractmethod
    def step(self, loss: float, gradient: np.ndarray, objective: Objective) -> None:
        """Given the loss and the gradient at its `point`."""

    def move_to(self, point: np.ndarray) -> None:
        self.point = point

    def position(self) -> np.ndarray:
        """The point that the run reports."""
        return self.point


@dataclass(eq=False)
class PythonRule(ABC):
    code: Callable[..., Any]
    sliders: Sliders
    # Gradient evaluations in a usual step.
    evaluations: int = 1
    needs_hessian: bool = False
    # Goes up whenever the code may have changed, so that no kept result is used.
    edition: int = 0

    @abstractmethod
    def begin(self, start: np.ndarray, layout: Layout, values: Mapping[str, Value]) -> Instance:
        """`values` are those of `lr` and its sliders."""

    @property
    def step_cost(self) -> int:
        """In plain steps, as `Problem.cost` counts them."""
        return 256 * self.evaluations

    def bound(self, options: Mapping[str, Any]) -> "BoundRule":
        names = ("lr", *(option.name for option in self.sliders.options))
        return BoundRule(self, self.edition, tuple((name, options[name]) for name in names))


class BoundRule(NamedTuple):
    """With one run's values. Equal ones step alike."""

    rule: PythonRule
    edition: int
    values: tuple[tuple[str, Value], ...]
