"""The ways in which a run can end."""

from typing import Literal, get_args

Status = Literal[
    "converged",
    "hovering",
    "saddle",
    "maximum",
    "stalled",
    "escaped",
    "diverged",
    "undefined",
    "max_steps",
    "stopped",
    "failed",
    "recorded",
]
# A program reports a status as its index here.
STATUSES: tuple[Status, ...] = get_args(Status)
