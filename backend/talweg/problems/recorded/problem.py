"""A model that was trained and measured elsewhere. Its scene holds every number, so nothing is left to compute."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NoReturn, Self

import numpy as np

from talweg.core.errors import SceneError
from talweg.core.options import Option
from talweg.core.programs import program
from talweg.core.stream import Work, ready
from talweg.optimizers import Optimizer
from talweg.problems.plane import LossGrid, Plane
from talweg.problems.problem import Problem
from talweg.problems.replay import RecordedRun, points_within
from talweg.problems.surface.grid import height_program
from talweg.scene import Run, Scene
from talweg.scene.base import Window
from talweg.scene.recorded import RecordedCheckpoints, RecordedSpec

_ONLY_REPLAYED = "this scene holds no model to train. Give more checkpoints to talweg.landscape."


@dataclass(frozen=True, kw_only=True)
class CheckpointRun(RecordedRun):
    """Its rows are checkpoints. `path` has their shadows in the plane, and `loss` is their own."""

    # The loss at each shadow.
    plane_loss: np.ndarray = field(repr=False)


class RecordedProblem(Problem):
    run_result = recorded_result = CheckpointRun
    recorded_keys = RecordedCheckpoints
    main_part = "landscape"
    needed = "the landscape of your own model"

    @classmethod
    def resolve(cls, scene: Scene) -> Work[Self]:
        return ready(cls(scene.changed(start=(0.0, 0.0))).with_runs(1))

    @property
    def spec(self) -> RecordedSpec:
        assert self.scene.recorded is not None
        return self.scene.recorded

    @property
    def title(self) -> str:
        return self.spec.title

    @property
    def coordinates(self) -> tuple[str, str]:
        name = "PC" if self.spec.plane == "pca" else "direction"
        first, second = (f"{name} {axis}: {share:.1%} of variance" for axis, share in enumerate(self.spec.explained, 1))
        return first, second

    @property
    def race(self) -> tuple[str, ...]:
        return ()

    @property
    def heading(self) -> str:
        return f"{self.title}: loss landscape"

    def scene_options(self) -> list[Option]:
        return []

    def refusal(self, optimizer: Optimizer) -> str:
        return _ONLY_REPLAYED

    def path(self, run: Run, wanted: Collection[str] | None = None) -> NoReturn:
        raise SceneError("runs", _ONLY_REPLAYED)

    def measures_along(self, run: Run, points: np.ndarray) -> Work[dict[str, np.ndarray]]:
        names = ("loss", "plane_loss", "sharpness")
        return ready({name: np.array(run.options[name][: len(points)], float) for name in names})

    def grid(self, window: Window | None = None, fine: bool = True) -> Work[LossGrid]:
        """The one that was measured. Over another window it is interpolated, and has no values beyond its own."""
        loss, own = np.array(self.spec.loss, float), self.spec.window
        for span, measured in zip(window, own, strict=True) if window and not np.array_equal(window, own) else ():
            nodes = np.linspace(*span, len(loss)), np.linspace(*measured, len(loss))
            loss = np.array([np.interp(*nodes, row, np.nan, np.nan) for row in loss]).T
        height = np.asarray((yield from program(height_program, len(loss)))(loss))
        return LossGrid(window=window or own, size=len(loss), loss=loss, height=height)

    def plane(self) -> Work[Plane | None]:
        paths = {}
        for index, run in enumerate(self.scene.runs):
            points = points_within(run, self.scene.steps)
            paths[index] = np.column_stack([points, (yield from self.measures_along(run, points))["loss"]])
        x, y = paths[0][0, :2].tolist() if paths else (np.nan, np.nan)
        return Plane(self.spec.window, self.coordinates, (x, y), paths, self.grid)


PROBLEM = RecordedProblem
