"""What `talweg.run` gives, and its JSON and CSV forms."""

import csv
import io
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

import numpy as np
from pydantic_core import to_json

from talweg.scene import Scene
from talweg.core.status import Status

if TYPE_CHECKING:
    from plotly.graph_objects import Figure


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

    def columns(self) -> dict[str, np.ndarray]:
        """The run as a table."""
        arrays = {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        table = {"step": np.arange(len(self.loss))}
        for name, array in arrays.items():
            if name.endswith("path"):
                table |= {name.removesuffix("path") + axis: array[:, index] for index, axis in enumerate("xy")}
            else:
                table[name] = array
        return table


@dataclass(frozen=True, kw_only=True)
class SurfaceRun(RunResult):
    path: np.ndarray = field(repr=False)
    gradient_norm: np.ndarray = field(repr=False)
    lr: np.ndarray = field(repr=False)
    # Gradient evaluations spent to reach each point.
    evaluations: np.ndarray = field(repr=False)
    # The Polyak average, if the run asks for it.
    average_path: np.ndarray | None = field(default=None, repr=False)
    average_loss: np.ndarray | None = field(default=None, repr=False)


@dataclass(frozen=True, kw_only=True)
class NetworkRun(RunResult):
    """Its rows are checkpoints. The losses are the data's alone, with no penalty."""

    # The step of each checkpoint.
    step: np.ndarray = field(repr=False)
    test_loss: np.ndarray = field(repr=False)
    # From 0 to 1. NaN for a regression.
    accuracy: np.ndarray = field(repr=False)
    test_accuracy: np.ndarray = field(repr=False)
    # On the batch of the step that led to the checkpoint; in row 0, of the first step.
    gradient_norm: np.ndarray = field(repr=False)
    lr: np.ndarray = field(repr=False)
    evaluations: np.ndarray = field(repr=False)
    # If the run asks for early stopping.
    validation_loss: np.ndarray | None = field(default=None, repr=False)


Runs = TypeVar("Runs", bound=RunResult)


@dataclass(frozen=True)
class Result(Generic[Runs]):
    # With every default filled in.
    scene: Scene = field(repr=False)
    runs: list[Runs]

    def figure(self, kind: Literal["paths", "loss"] | None = None) -> "Figure":
        """A Plotly figure: by default the paths on a surface, or a network's loss curves."""
        from talweg.plotly_figure import figure

        return figure(self, kind)

    def _repr_html_(self) -> str:
        return self.scene._repr_html_()

    def to_json(self) -> str:
        """`{"runs": [...], "scene": {...}}`, with null for a number that is not finite."""
        runs = [{entry.name: getattr(run, entry.name) for entry in fields(run)} for run in self.runs]
        document = {"runs": runs, "scene": self.scene}
        return to_json(document, fallback=np.ndarray.tolist, inf_nan_mode="null").decode()

    def to_csv(self) -> str:
        """A row for each recorded step of each run."""
        tables = [run.columns() for run in self.runs]
        names = list(dict.fromkeys(name for table in tables for name in table))
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(["run", "label", "optimizer", "status", *names])
        for index, (run, table) in enumerate(zip(self.runs, tables, strict=True)):
            head = (index, _spreadsheet_text(run.label), run.optimizer, run.status)
            columns: list[Any] = [table[name].tolist() if name in table else [""] * len(run.loss) for name in names]
            writer.writerows((*head, *row) for row in zip(*columns, strict=True))
        return text.getvalue()


def _spreadsheet_text(text: str) -> str:
    """Keep a spreadsheet from reading the text as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
