"""Closed forms for the rules that have them, on a quadratic whose curvatures run from `low` to `high`."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from talweg.core.tracing import xp
from talweg.optimizers.base import Optimizer
from talweg.optimizers.gradient import MOMENTUM, NESTEROV, SGD


class LinearRule(NamedTuple):
    """What is known of a rule that is linear in the gradient, besides its `Optimizer.stability`."""

    # (momentum of 1 or more, low) -> the rate that a run needs to be damped at all.
    least_rate: Callable[[Any, Any], Any]
    # (rate * low, rate * high) -> the least and the most momentum that is stable.
    stable_momentum: Callable[[Any, Any], tuple[Any, Any]]
    # (low, high) -> the options with the best rate of convergence in the long run.
    fastest: Callable[[float, float], dict[str, float]]
    # (rate * curvature, momentum) -> the b and c of the error's recurrence, e' = b e − c e_last.
    recurrence: Callable[[Any, Any], tuple[Any, Any]]

    def contraction(self, step: Any, momentum: Any) -> Any:
        """The factor by which each step shrinks the error in the long run: the recurrence's larger root."""
        b, c = self.recurrence(step, momentum)
        return xp.where(b * b > 4 * c, (xp.abs(b) + xp.sqrt(xp.abs(b * b - 4 * c))) / 2, xp.sqrt(xp.abs(c)))


def _fastest_heavy_ball(low: float, high: float) -> dict[str, float]:
    total = math.sqrt(high) + math.sqrt(low)
    return {"lr": 4 / total**2, "momentum": ((high - low) / total**2) ** 2}


def _fastest_nesterov(low: float, high: float) -> dict[str, float]:
    root = math.sqrt(3 * high / low + 1)
    return {"lr": 4 / (3 * high + low), "momentum": (root - 2) / (root + 2)}


_HEAVY_BALL = LinearRule(
    least_rate=lambda momentum, low: np.inf,
    stable_momentum=lambda low, high: (high / 2 - 1, 1.0),
    fastest=_fastest_heavy_ball,
    recurrence=lambda step, momentum: (1 + momentum - step, momentum),
)

LINEAR_RULES: dict[Optimizer, LinearRule] = {
    SGD: _HEAVY_BALL._replace(fastest=lambda low, high: {"lr": 2 / (high + low)}),
    MOMENTUM: _HEAVY_BALL,
    NESTEROV: LinearRule(
        least_rate=lambda momentum, low: (1 - 1 / momentum) / low,
        stable_momentum=lambda low, high: ((2 - high) / (2 * high - 2), 1 / (1 - low)),
        fastest=_fastest_nesterov,
        recurrence=lambda step, momentum: ((1 + momentum) * (1 - step), momentum * (1 - step)),
    ),
}
