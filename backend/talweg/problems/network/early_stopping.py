"""Early stopping: holds out some training rows, and ends a run once their loss no longer falls."""

from typing import Any

import numpy as np

from talweg.core.limits import MAX_STEPS
from talweg.core.options import Condition, Option, toggle
from talweg.core.tracing import xp
from talweg.optimizers.base import Values

SWITCH = toggle(
    "early_stopping",
    "Early stopping",
    False,
    "Stops once the validation loss no longer falls, and always ends at its best weights.",
    "Stopping",
)
_WHILE_ON = Condition(SWITCH.name, (True,))
SETTINGS = (
    Option(
        "validation_share",
        "Validation share",
        0.2,
        "The share of the training rows that is held out.",
        range=(0.05, 0.5),
        limits=(0.01, 0.9),
        group="Stopping",
        when=_WHILE_ON,
    ),
    Option(
        "patience",
        "Patience",
        200,
        "Steps to wait for a new best.",
        "integer",
        range=(1, MAX_STEPS),
        scale="log",
        limits=(1, MAX_STEPS),
        group="Stopping",
        when=_WHILE_ON,
    ),
)


def held_out(values: Values, rows: Any) -> Any:
    return xp.minimum(rows - 1, xp.maximum(1, xp.rint(rows * values["validation_share"])))


def stops(values: Values, steps: np.ndarray, validation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    row = xp.arange(steps.shape[0])
    best = xp.where((row <= row[:, None]) & ~xp.isnan(validation), validation, np.inf).argmin(axis=1)
    return (steps - steps[best] >= values["patience"]) | ((best < row) & (steps == values["steps"])), best
