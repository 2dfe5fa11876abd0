"""A function of one number: its shape, its minima, and a domain, a start and rates that suit it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np

from talweg.core.seam import replaceable
from talweg.core.tracing import xp
from talweg.formula import Formula
from talweg.problems.function.loss import AnyCurve, FunctionLoss, InterpretedFunction, Typed
from talweg.problems.outcomes import UNLISTED, Minima, Minimum
from talweg.problems.surface.domain import good_domain, rounded_domain
from talweg.problems.surface.loss_function import InterpretedLoss, LossFunction
from talweg.problems.surface.survey import Sliders, good_rates
from talweg.problems.sweep import Ends

Span = tuple[float, float]
SAMPLES = 801


@lru_cache(maxsize=64)
def trough(loss: FunctionLoss) -> LossFunction:
    """As a surface that does not change with y, which can be sampled and surveyed with nothing to compile."""
    if isinstance(function := loss.function, Typed) and (formula := function.formula).is_elementwise:
        return LossFunction(replace(formula, coordinates=(*formula.coordinates, "@")), loss.parameters)

    def elementwise(x: Any, y: Any, values: Mapping[str, Any]) -> Any:
        return jnp.vectorize(lambda place: loss.bind(loss.function.prepared(values))((place.reshape(1),)))(
            jnp.asarray(x, float)
        )

    return LossFunction(elementwise, loss.parameters)


@lru_cache(maxsize=64)
def as_data(loss: FunctionLoss, assemble: Callable[[LossFunction], Any]) -> InterpretedFunction | None:
    """If it is a curve that has a formula."""
    if loss.dimension > 1 or not isinstance(trough(loss).function, Formula):
        return None
    code = assemble(trough(loss))
    return InterpretedFunction(AnyCurve(code.function), parameters=loss.parameters, code=code)


@replaceable
def computed(loss: FunctionLoss) -> FunctionLoss:
    """The form that runs are computed in. A curve's formula is bytecode, so that a new one compiles nothing."""
    return as_data(loss, InterpretedLoss.of) or loss


def sampled(loss: FunctionLoss, params: Mapping[str, Any], span: Span) -> tuple[np.ndarray, np.ndarray]:
    x = np.linspace(*span, SAMPLES)
    return x, np.array(trough(loss).sample(params, x, np.zeros_like(x)), float)


def loss_span(loss: Any) -> Any:
    """The losses that a plot of these shows, with room for the hops above them. A pole does not stretch it."""
    ordered, count = xp.sort(xp.where(xp.isfinite(loss), loss, np.inf)), xp.isfinite(loss).sum()
    least, low, high, most = (ordered[((count - 1) * share).astype(int)] for share in (0, 0.03, 0.97, 1.0))
    low, high = xp.maximum(least, low - (high - low)), xp.minimum(most, high + (high - low))
    room = xp.where(high - low > 1e-12 * xp.abs(high), high - low, xp.maximum(1, xp.abs(high)))
    return xp.where(count > 0, xp.stack([low - 0.08 * room, high + 0.06 * room]), np.array([-1.0, 1.0]))


def _dips(values: np.ndarray) -> np.ndarray:
    """The places that are lower than the one before, and no higher than the next."""
    with np.errstate(invalid="ignore"):
        rounding = 1e-9 * np.abs(values[1:-1])
        return 1 + np.flatnonzero((values[1:-1] + rounding < values[:-2]) & (values[1:-1] <= values[2:]))


def _has_shelf(values: np.ndarray) -> bool:
    """Whether the slope all but vanishes somewhere, and then goes on the same way."""
    with np.errstate(invalid="ignore"):
        slopes = np.diff(values)
    flattest = _dips(np.abs(slopes))
    is_level = np.abs(slopes[flattest]) < 1e-3 * np.nanmax(np.abs(slopes), initial=0)
    return bool(np.any(is_level & (slopes[flattest - 1] * slopes[flattest + 1] > 0)))


@lru_cache(maxsize=64)
def good_span(loss: FunctionLoss, sliders: Sliders, start: float | None) -> Span:
    """Holds the start, and the places where the curve is most nearly level, without the high walls beyond them."""
    low, high = good_domain(trough(loss), sliders)[0]
    x, values = sampled(loss, dict(sliders), (low, high))
    with np.errstate(invalid="ignore"):
        level = x[_dips(np.abs(np.diff(values)))]
    if len(level) > 1 and (room := 0.35 * np.ptp(level)) > 0.02 * (high - low):
        low, high = level[0] - room, level[-1] + room
    if start is not None:
        room = 0.08 * (max(high, start) - min(low, start))
        low, high = min(low, start - room), max(high, start + room)
    return rounded_domain(np.full(2, low), np.full(2, high))[0]


@lru_cache(maxsize=64)
def good_start(loss: FunctionLoss, sliders: Sliders, span: Span) -> float:
    """Near the end that has the longer way down, unless runs would stall on a shelf there and not on the other."""
    x, values = sampled(loss, dict(sliders), span)
    defined = np.flatnonzero(np.isfinite(values))
    if not len(defined):
        return float(x[SAMPLES // 8])
    first, last = (defined[int(share * len(defined))] for share in (0.08, 0.92))
    bottom = defined[np.argmin(values[defined])]
    is_first_longer = values[last] == values[bottom] or bottom - first >= 0.99 * (last - bottom)
    longer, other = (first, last) if is_first_longer else (last, first)
    ways = [values[min(end, bottom) : max(end, bottom) + 1] for end in (longer, other)]
    is_other_better = _has_shelf(ways[0]) and len(ways[1]) > SAMPLES / 20 and not _has_shelf(ways[1])
    place = x[other if is_other_better else longer]
    return round(float(place), 2 - int(np.floor(np.log10(span[1] - span[0]))))


def curve_rates(loss: FunctionLoss, sliders: Sliders, span: Span, start: float) -> Mapping[str, float]:
    return good_rates(trough(loss), sliders, (span, span), (start, start))


@dataclass(frozen=True)
class CurveMinima(Minima):
    """A minimum's y is its loss, as the plot has it."""

    # The tops between which each minimum lies.
    rims: np.ndarray

    def outcomes(self, ends: Ends) -> np.ndarray:
        x = ends.measures["x"][:, None]
        within = (self.rims[:, 0] <= x) & (x <= self.rims[:, 1]) & ends.among("converged", "hovering")[:, None]
        found = np.argmax(np.column_stack([within, np.ones(len(x))]), axis=1)
        return np.where(within.any(axis=1), found, super().outcomes(ends)).astype(np.uint8)


class Shape(NamedTuple):
    x: np.ndarray
    loss: np.ndarray

    def minima(self) -> CurveMinima:
        """The lowest first."""
        dips, tops = _dips(self.loss), np.array([0, *_dips(-self.loss), len(self.x) - 1])
        dips = dips[np.argsort(self.loss[dips], kind="stable")][:UNLISTED]
        after = np.searchsorted(tops, dips)
        listed = [
            Minimum(x=x, y=loss, loss=loss, valley=False)
            for x, loss in zip(self.x[dips].tolist(), self.loss[dips].tolist(), strict=True)
        ]
        return CurveMinima(listed, self.x[np.column_stack([tops[after - 1], tops[after]])])
