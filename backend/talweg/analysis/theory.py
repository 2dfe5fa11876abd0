"""Lays the closed forms for a quadratic over a hyperparameter map."""

import numpy as np
from typing_extensions import TypedDict

from talweg.analysis.axes import Side
from talweg.core.arrays import Floats
from talweg.core.stream import Work
from talweg.optimizers.closed_forms import LINEAR_RULES
from talweg.problems import Problem
from talweg.problems.runs import optimizer_of
from talweg.scene import Run

_LINE_POINTS = 257


class Optimum(TypedDict):
    # The options with the fastest convergence in the long run, and their position along each axis.
    options: dict[str, float]
    position: list[float]


class Theory(TypedDict):
    """Closed forms for gradient descent, momentum or Nesterov on a convex quadratic."""

    # The Hessian's eigenvalues.
    curvatures: tuple[float, float]
    # The edge of stability as a line: its positions along each axis, which may leave 0..1. NaN breaks the line.
    # On a map with one axis it is one point.
    boundary: list[Floats]
    optimum: Optimum | None


def is_linear(run: Run, names: list[str]) -> bool:
    """Whether every cell's run is a fixed linear recurrence on a quadratic."""
    options = run.options
    plain = options["schedule"] == "constant" and not options["clip"] and "clip" not in names
    return optimizer_of(run) in LINEAR_RULES and plain and not optimizer_of(run).searches(options)


def _boundary(run: Run, sides: list[Side], low: float, high: float) -> list[np.ndarray]:
    """Where the rate is on an axis, its limits for each value of the other. Else the momentum's, likewise."""
    names = [side.option.name for side in sides]
    solved = "lr" if "lr" in names else "momentum"
    values = {"momentum": 0.0, **run.options}
    values |= {side.option.name: side.spread(_LINE_POINTS) for side in sides if side.option.name != solved}
    rate, momentum, decay = (np.atleast_1d(values[name]).astype(float) for name in ("lr", "momentum", "weight_decay"))
    rule, stability = LINEAR_RULES[optimizer_of(run)], optimizer_of(run).stability
    assert stability is not None
    with np.errstate(divide="ignore", invalid="ignore"):
        if solved not in names:
            lines = [{names[0]: stability({"momentum": momentum}) / rate - high}] if names == ["weight_decay"] else []
        elif solved == "momentum":
            edge, top = rule.stable_momentum(rate * (low + decay), rate * (high + decay))
            lines = [{"momentum": np.where((edge >= 0) & (edge <= top), edge, np.nan)}, {"momentum": top}]
        else:
            most = stability({"momentum": momentum}) / (high + decay)
            least = np.where(momentum < 1, 0, rule.least_rate(momentum, low + decay))
            lines = [{"lr": np.where(least <= most, most, np.nan)}]
            if np.isfinite(rule.least_rate(1.0, 1.0)):
                lines.append({"lr": np.where((least > 0) & (least <= most), least, np.nan)})
            elif "momentum" in names and values["momentum"][-1] >= 1:
                lines.append({"lr": np.array([0, stability({"momentum": 1}) / (high + decay[0])]), "momentum": 1.0})
                lines[-1]["lr"][0] = sides[names.index("lr")].range[0]
    pieces = [np.array(np.broadcast_arrays(*(np.atleast_1d((values | line)[n]) for n in names))) for line in lines]
    gap = np.full((len(names), 1), np.nan)
    drawn = [part for piece in pieces if np.isfinite(piece).all(axis=0).any() for part in (gap, piece)]
    return [side.position(row) for side, row in zip(sides, np.hstack(drawn[1:] or [gap]), strict=True)]


def theory(problem: Problem, run: Run, sides: list[Side]) -> Work[Theory | None]:
    names = [side.option.name for side in sides]
    if not is_linear(run, names) or not (found := (yield from problem.curvatures(run))):
        return None
    low, high = found
    decay = 0 if "weight_decay" in names else run.options["weight_decay"]
    if low + decay < 0 or high + decay <= 0:
        return None
    optimum = None
    if low + decay > 0 and set(best := LINEAR_RULES[optimizer_of(run)].fastest(low + decay, high + decay)) == set(
        names
    ):
        optimum = Optimum(options=best, position=[float(side.position(best[side.option.name])) for side in sides])
    return Theory(curvatures=found, boundary=_boundary(run, sides, low, high), optimum=optimum)
