"""A function of any number of parameters, and the form of it that is compiled into programs."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import accumulate
from types import ModuleType
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from talweg.core.tracing import is_traced
from talweg.core.xla import CompilerOptions
from talweg.formula import Formula
from talweg.formula.series import Slice, work
from talweg.problems.surface.evaluate import run_code
from talweg.problems.surface.loss_function import InterpretedLoss, LossFunction
from talweg.problems.surface.operations import operations

Sliders = Mapping[str, Any]
# The operations that a plain step holds, as `Problem.cost` counts them.
_PLAIN_WORK = 250


@dataclass(frozen=True)
class Function(ABC):
    """Its fields are what is compiled in. The sliders' values are data."""

    @abstractmethod
    def start(self) -> Any:
        """A pytree of arrays, which also gives the parameters their shapes."""

    @abstractmethod
    def __call__(self, point: Any, sliders: Sliders) -> Any:
        """The loss, or that of each of its `rows`."""

    @property
    def rows(self) -> int:
        """Of data, from which a step may take a batch."""
        return 0

    @property
    def work(self) -> int:
        """The operations of one loss, besides a few for each parameter."""
        return 0

    def prepared(self, sliders: Sliders) -> Sliders:
        """With all that depends on them alone, so that no loop computes it again. The other methods take this."""
        return sliders

    def lowest(self, sliders: Sliders) -> Any:
        """Its least value, or NaN if that has no closed form."""
        return math.nan

    def modes(self, point: Any, sliders: Sliders) -> tuple[Any, Any] | None:
        """The error along some directions of the problem's own, and each one's curvature or strength."""
        return None


@dataclass(frozen=True)
class Typed(Function):
    formula: Formula

    def start(self) -> np.ndarray:
        """Off every axis of symmetry, and positive, as logarithms and roots need."""
        return np.random.RandomState(0).uniform(0.2, 2, len(self.formula.coordinates)).round(2)

    @cached_property
    def _places(self) -> dict[str, int | Slice]:
        """What the formula reads of the point."""
        coordinates = {name: place for place, name in enumerate(self.formula.coordinates)}
        names = {name.text for name in self.formula.expanded.names()}
        found = {name: coordinates.get(name, Slice.named(name)) for name in names}
        return {name: place for name, place in found.items() if place is not None}

    def __call__(self, point: Any, sliders: Sliders) -> Any:
        xp: ModuleType = jnp if is_traced(point, sliders) else np

        def read(place: int | Slice) -> Any:
            if isinstance(place, int):
                return point[place]
            end = place.first + place.terms
            values = point[place.first : end] if place.of_point else np.arange(place.first, end, dtype=float)
            return values.reshape(-1, *[1] * place.depth)

        def over(reduce: Callable[..., Any], term: Any, counter: Any, depth: int) -> Any:
            return reduce(xp.broadcast_arrays(term, counter)[0], axis=-1 - depth, keepdims=True)

        table = operations(xp) | {"sum_over": partial(over, xp.sum), "prod_over": partial(over, xp.prod)}
        inputs = {**sliders, **{name: read(place) for name, place in self._places.items()}}
        return xp.reshape(run_code(self.formula, inputs, table), ())

    @property
    def work(self) -> int:
        return work(self.formula.expanded)


def _flattened(tree: Any) -> tuple[list[Any], Callable[[Any], Any]]:
    """A pytree's leaves, and the way back. An array or a list of them needs no JAX, which a site lacks."""
    if hasattr(tree, "shape"):
        return [tree], lambda leaves: next(iter(leaves))
    if type(tree) is list and all(hasattr(leaf, "shape") for leaf in tree):
        return tree, list
    leaves, structure = jax.tree.flatten(tree)
    return leaves, partial(jax.tree.unflatten, structure)


@dataclass(frozen=True)
class FunctionLoss(LossFunction):
    """As a surface's loss, whose point has one coordinate: the flat vector of all the parameters."""

    function: Function  # type: ignore[assignment]

    @cached_property
    def _layout(self) -> tuple[list[tuple[int, ...]], Callable[[Any], Any]]:
        leaves, rebuild = _flattened(self.function.start())
        return [leaf.shape for leaf in leaves], rebuild

    @property
    def shapes(self) -> list[tuple[int, ...]]:
        return self._layout[0]

    @cached_property
    def dimension(self) -> int:
        return sum(map(math.prod, self.shapes))

    @property
    def rows(self) -> int:
        return self.function.rows

    @cached_property
    def cost(self) -> int:
        return 1 + (10 * self.dimension + self.function.work) // _PLAIN_WORK

    def unpack(self, numbers: Any) -> dict[str, Any]:
        return dict(self.function.prepared(super().unpack(numbers)))

    def split(self, flat: Any) -> Any:
        """The pytree that a flat vector holds. Any axes before the last stay in front."""
        ends = accumulate(map(math.prod, self.shapes))
        pieces = zip(ends, self.shapes, strict=True)
        return self._layout[1](
            flat[..., end - math.prod(shape) : end].reshape((*flat.shape[:-1], *shape)) for end, shape in pieces
        )

    def bind(self, params: Sliders, weights: jax.Array | None = None) -> Callable[[Any], Any]:
        def loss(point: tuple[Any]) -> Any:
            value = self.function(self.split(point[0]), params)
            if not self.rows:
                return value
            return value.mean() if weights is None else (value * weights).sum()

        return loss


@dataclass(frozen=True)
class AnyCurve(Function):
    """Its formula comes with the sliders, as the bytecode of a surface that does not change with y."""

    interpreter: Callable[..., Any]

    def start(self) -> np.ndarray:
        return np.zeros(1)

    def __call__(self, point: Any, sliders: Sliders) -> Any:
        return self.interpreter(point[0], 0.0, sliders)


@dataclass(frozen=True, kw_only=True)
class InterpretedFunction(FunctionLoss):
    """A formula as data. All of one size are equal, and share programs."""

    parameters: tuple[str, ...] = field(compare=False)
    code: InterpretedLoss

    @property
    def compiler_options(self) -> CompilerOptions:
        return self.code.compiler_options

    @property
    def cost(self) -> int:
        """Its programs cannot know."""
        return 1

    @property
    def data(self) -> np.ndarray:
        return self.code.data

    def unpack(self, numbers: Any) -> dict[str, Any]:
        return self.code.unpack(numbers)


def joined(tree: Any) -> Any:
    """A pytree as one flat vector."""
    leaves = _flattened(tree)[0]
    xp: ModuleType = jnp if is_traced(*leaves) else np
    return xp.concatenate([xp.ravel(leaf) for leaf in leaves])
