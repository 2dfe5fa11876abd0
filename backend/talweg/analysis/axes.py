"""The axes of a hyperparameter map: which options, over what range, on what scale."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from talweg.core.errors import SceneError, keys, unknown
from talweg.core.options import Option
from talweg.problems import Problem
from talweg.scene import Run
from talweg.scene.maps import Axis, Scale

# Each scale, and its inverse.
_SCALES: dict[Scale, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    "linear": (np.positive, np.positive),
    "log": (np.log10, lambda place: 10.0**place),
    "complement": (lambda value: -np.log10(1 - value), lambda place: 1 - 10.0**-place),
}
_MOST_TICKS = 8


class Side(NamedTuple):
    option: Option
    range: tuple[float, float]
    scale: Scale

    def position(self, values: Any) -> np.ndarray:
        """From 0 to 1 across the range. NaN for a value that the scale does not hold."""
        forward = _SCALES[self.scale][0]
        low, high = map(forward, self.range)
        with np.errstate(divide="ignore", invalid="ignore"):
            positions = (forward(np.asarray(values, float)) - low) / (high - low)
        return np.where(np.isfinite(positions), positions, np.nan)

    def at(self, positions: np.ndarray) -> np.ndarray:
        forward, back = _SCALES[self.scale]
        low, high = map(forward, self.range)
        return back(low + (high - low) * positions)

    def spread(self, size: int) -> np.ndarray:
        """The values at evenly spaced positions."""
        values = np.clip(self.at(np.linspace(0, 1, size)), *self.range)
        values[[0, -1]] = self.range
        return values

    def cells(self, size: int) -> np.ndarray:
        return np.rint(self.spread(size)) if self.option.kind == "integer" else self.spread(size)

    def ticks(self) -> np.ndarray:
        """Round values in the range."""
        forward, back = _SCALES[self.scale]
        low, high = map(forward, self.range)
        if self.scale != "linear" and high - low >= 2:
            return back(_multiples(low, high, np.ceil((high - low) / _MOST_TICKS)))
        least = (self.range[1] - self.range[0]) / _MOST_TICKS
        steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(least))
        return _multiples(*self.range, steps[steps >= least][0])


def _multiples(low: float, high: float, step: float) -> np.ndarray:
    return np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step


def sides(problem: Problem, run: Run, axes: list[Axis]) -> list[Side]:
    axes = axes or [Axis(option=name) for name in problem.main_options(run)]
    if len({axis.option for axis in axes}) < len(axes):
        raise SceneError("axes", "choose two different options.")
    return [_side(problem.sweep_options(run), run, axis, f"axes[{index}]") for index, axis in enumerate(axes)]


def _side(options: dict[str, Option], run: Run, axis: Axis, field: str) -> Side:
    if axis.option not in options:
        if axis.option in run.options:
            remedy = f'"{axis.option}" is not a number that moves this run. Choose from: {keys(options)}.'
            raise SceneError(field, remedy)
        raise SceneError(field, unknown("option", axis.option, options))
    option = options[axis.option]
    low, high = axis.range or option.range
    least, most = option.limits or option.range
    if low < least or high > most:
        raise SceneError(f"{field}.range", f'keep "{option.name}" from {least:.10g} to {most:.10g}.')
    scale = axis.scale or (option.scale if _holds(option.scale, low, high) else "linear")
    if not _holds(scale, low, high):
        needs = "above 0" if scale == "log" else "below 1"
        raise SceneError(f"{field}.range", f"a {scale} scale needs a range {needs}.")
    return Side(option, (float(low), float(high)), scale)


def _holds(scale: Scale, low: float, high: float) -> bool:
    return {"linear": True, "log": low > 0, "complement": high < 1}[scale]
