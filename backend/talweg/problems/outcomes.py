"""Where runs end: at one of the problem's numbered minima, or else with some status."""

from dataclasses import dataclass

import numpy as np
from typing_extensions import TypedDict

from talweg.core.status import STATUSES, Status
from talweg.problems.sweep import Ends

# Outcomes from this code on are statuses. So only this many minima, the lowest, have a number.
UNLISTED = 240


class Minimum(TypedDict):
    """Its place in the list is its number. The list depends only on the surface, its sliders and its domain."""

    x: float
    y: float
    loss: float
    # A connected floor of equally low points, of which this is one.
    valley: bool


class Share(TypedDict):
    """A line of a legend. The lines come in the order of their codes."""

    # The byte that `outcome` arrays hold: a minimum's number, or 240 and more for the other endings.
    code: int
    minimum: int | None
    # How the runs ended if at no listed minimum. "converged" is then some other minimum, such as one far outside.
    status: Status | None
    share: float


@dataclass(frozen=True)
class Minima:
    listed: list[Minimum]

    def outcomes(self, ends: Ends) -> np.ndarray:
        """For each run, the number of the minimum that it ends near, or `UNLISTED` plus its status."""
        return ends.status + np.uint8(UNLISTED)


def shares(outcomes: np.ndarray) -> list[Share]:
    return [
        Share(
            code=code,
            minimum=code if code < UNLISTED else None,
            status=None if code < UNLISTED else STATUSES[code - UNLISTED],
            share=count / outcomes.size,
        )
        for code, count in enumerate(np.bincount(outcomes.ravel()).tolist())
        if count
    ]
