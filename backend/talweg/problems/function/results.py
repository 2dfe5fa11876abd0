"""What a run on a function gives."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from talweg.core.stream import Work, collected, finish, items
from talweg.problems.function.inputs import Inputs
from talweg.problems.function.paths import Trajectory, chunks, merged, path
from talweg.problems.function.sampling import spectrum
from talweg.problems.results import RunResult
from talweg.problems.subspace import Subspace
from talweg.scene import Run

# The most numbers of a path that go into a file or an answer over HTTP.
MAX_WRITTEN_PATH = 2**20


@dataclass(frozen=True, kw_only=True)
class FunctionRun(RunResult):
    # The last point, flat.
    end: np.ndarray = field(repr=False)
    # Of the Polyak average, if the run asks for it.
    average_loss: np.ndarray | None = field(default=None, repr=False)
    _source: tuple[Inputs, Run, Trajectory] = field(repr=False, compare=False)

    @cached_property
    def path(self) -> np.ndarray:
        """[step, parameter]. A large one is computed only now, by taking the run again."""
        inputs, run, kept = self._source
        if len(kept.points) == len(self.loss):
            return kept.points.copy()
        path = np.empty((len(self.loss), self.end.size))
        for rows, points in items(chunks(inputs, run)):
            path[rows["offset"] : rows["offset"] + len(points)] = points
        return path

    @property
    def params(self) -> Any:
        """The last point, shaped as the start is."""
        return self._source[0].loss.split(self.end)

    @cached_property
    def spectrum(self) -> np.ndarray:
        """The Hessian's eigenvalues at the last point, from the lowest. Past 128 parameters, 40 estimates."""
        return finish(spectrum(self._source[0], self.end))

    @property
    def sharpness(self) -> float:
        """The Hessian's top eigenvalue at the last point."""
        return float(self.spectrum[-1])

    @property
    def _written_path(self) -> np.ndarray | None:
        return self.path if len(self.loss) * self.end.size <= MAX_WRITTEN_PATH else None

    def track(self, plane: Subspace | None) -> dict[str, np.ndarray]:
        """Each step's place on its curve, or its shadow on a plane. Between two kept points that moves evenly."""
        steps, kept = np.arange(len(self.loss)), self._source[2]
        x, y = plane.project(kept.points).T if plane else (self.path[:, 0], self.loss)
        if plane:
            x, y = (np.interp(steps, kept.steps, shadow) for shadow in (x, y))
        return {"step": steps, "x": x, "y": y, "loss": self.loss}

    def record(self) -> dict[str, Any]:
        return super().record() | {"path": self._written_path}

    def columns(self) -> dict[str, np.ndarray]:
        series = {name: getattr(self, name) for name in ("loss", "gradient_norm", "lr", "evaluations", "average_loss")}
        table = {"step": np.arange(len(self.loss))} | {name: rows for name, rows in series.items() if rows is not None}
        places = () if (path := self._written_path) is None else path.T
        return table | {f"x_{place}" if len(places) > 1 else "x": rows for place, rows in enumerate(places, 1)}


def computed_run(inputs: Inputs, run: Run) -> Work[FunctionRun]:
    kept: list[Trajectory] = []
    series = merged((yield from collected(path(inputs, run, kept.append))))["series"]
    ending = kept[0].ending
    return FunctionRun(
        optimizer=run.optimizer,
        label=run.label,
        status=ending["status"],
        steps=ending["steps"],
        settled=ending["settled"],
        error=ending.get("error"),
        end=kept[0].points[-1].copy(),
        _source=(inputs, run, kept[0]),
        **{name: np.array(rows) for name, rows in series.items() if name in FunctionRun.__dataclass_fields__},
    )
