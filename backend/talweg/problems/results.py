"""What a run gives: its rows as they come, and then the whole of it."""

from dataclasses import dataclass, field, fields
from typing import Any, NotRequired

import numpy as np
from typing_extensions import TypedDict

from talweg.core.arrays import Floats
from talweg.core.status import Status
from talweg.scene import Run


class Ending(TypedDict):
    status: Status
    # Steps taken.
    steps: int
    # The step from which it stayed put, if it came to rest.
    settled: int | None
    # Where the step that cut the path short would have led.
    beyond: tuple[float, float] | None
    # If it failed: the user's line, and the error that it raised.
    error: NotRequired[str]


def failure(steps: int, error: str) -> Ending:
    return Ending(status="failed", steps=steps, settled=None, beyond=None, error=error)


class PathRows(TypedDict):
    """Rows of one run, from row `offset` on. Its last rows come with the ending."""

    offset: int
    # By measure: those of `RunResult`, and any others.
    # `x` and `y` place it in its plane. Without `step`, there is a row each step.
    series: dict[str, Floats]
    ending: Ending | None


class PythonRecording(TypedDict):
    """All that an exported page knows of a run whose optimizer is in Python."""

    # Without its look.
    run: dict[str, Any]
    ending: Ending
    series: dict[str, Floats]
    # What else its kind of problem needs for its views.
    arrays: dict[str, Floats]


def joined_series(parts: list[PathRows]) -> dict[str, np.ndarray]:
    return {
        name: np.concatenate([part["series"][name] for part in parts], dtype=float).astype(
            int if name == "step" else float, copy=False
        )
        for name in parts[0]["series"]
    }


@dataclass(frozen=True, kw_only=True)
class RunResult:
    """One run. Each array has a row for each recorded step, and row 0 is the start."""

    optimizer: str
    label: str
    status: Status
    # Steps taken: fewer than the scene's if the run was cut short.
    steps: int
    # The step from which it stayed put, if it came to rest.
    settled: int | None
    loss: np.ndarray = field(repr=False)
    gradient_norm: np.ndarray = field(repr=False)
    lr: np.ndarray = field(repr=False)
    # Gradient evaluations spent to reach each point.
    evaluations: np.ndarray = field(repr=False)
    # If its status is "failed": the line of the optimizer's code, and the error that it raised.
    error: str | None = field(default=None, repr=False)

    @classmethod
    def gathered(cls, run: Run, parts: list[PathRows]) -> "RunResult":
        series = joined_series(parts)
        for prefix in ("", "average_"):
            if f"{prefix}x" in series:
                series[f"{prefix}path"] = np.column_stack([series.pop(f"{prefix}x"), series.pop(f"{prefix}y")])
        # Series named "a.0", "a.1" and so on are the columns of one.
        for stem in {name.partition(".")[0] for name in series if "." in name}:
            series[stem] = np.column_stack([series.pop(name) for name in list(series) if name.startswith(f"{stem}.")])
        ending = parts[-1]["ending"]
        assert ending is not None
        told: dict[str, Any] = {key: ending.get(key) for key in ("status", "steps", "settled", "error")}
        told |= series
        return cls(optimizer=run.optimizer, label=run.label, **told)

    def record(self) -> dict[str, Any]:
        """The run as JSON holds it."""
        return {entry.name: getattr(self, entry.name) for entry in fields(self) if entry.name[0] != "_"}

    def columns(self) -> dict[str, np.ndarray]:
        """The run as a table."""
        arrays = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        table = {"step": np.arange(len(self.loss))}
        for name, array in arrays.items():
            if name.endswith("path"):
                table |= {name.removesuffix("path") + axis: array[:, index] for index, axis in enumerate("xy")}
            elif array.ndim == 2:
                table |= {f"{name}_{index + 1}": column for index, column in enumerate(array.T)}
            else:
                table[name] = array
        return table
