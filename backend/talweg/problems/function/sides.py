"""The views beside a function's plane. Each runs as NumPy and on tracers."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from talweg.core.tracing import xp
from talweg.optimizers import Optimizer
from talweg.optimizers.closed_forms import LINEAR_RULES
from talweg.problems.function.built_in import Quadratic
from talweg.problems.function.loss import FunctionLoss

Side = Literal["modes", "picture", "spectrum"]
# The most points of a run at which each view is taken.
MOST_FRAMES: dict[Side, int] = {"modes": 2**12, "picture": 96, "spectrum": 24}
# While all of these are zero, or at their first choice, a linear rule is a fixed recurrence.
_DEPARTURES = ("noise", "schedule", "clip", "weight_decay", "gradient", "line_search")


def side_frames(side: Side, count: Any) -> np.ndarray:
    """Which of a run's kept points the view is taken at: all, or mostly early ones. Some come twice."""
    most = MOST_FRAMES[side]
    spread = xp.round(count ** np.linspace(0, 1, most)) - 1
    return xp.where(count > most, spread, xp.minimum(np.arange(most), count - 1)).astype(int)


def theory_rates(loss: FunctionLoss, optimizer: Optimizer, values: Mapping[str, Any], curvatures: Any) -> np.ndarray:
    """The factor by which a step shrinks the error at each curvature. NaN where theory does not know.

    `values` are the run's options and its noise, as numbers.
    """
    if optimizer not in LINEAR_RULES or not isinstance(loss.function, Quadratic):
        return np.full(len(curvatures), np.nan)
    rates = LINEAR_RULES[optimizer].contraction(values["lr"] * curvatures, values.get("momentum", 0))
    return xp.where(sum(values.get(name, 0) for name in _DEPARTURES) == 0, rates, np.nan)
