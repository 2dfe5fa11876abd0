"""What the jobs `basins`, `hypermap` and `cloud` have in common.

A map is a square of `size` × `size` cells (a single row if it has one axis), sent flat with x running fastest
and row 0 at the low end of y. The first and last cell of a side are centred on its ends. A map's first message
holds a whole coarse map, and arrives even during a steady drag. Finer passes follow in tiles, each to be drawn
over what is there. A newer request, or `cancel`, stops a job within a tile.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from talweg.problems import Problem
from talweg.scene import Run, Scene


class Shades(NamedTuple):
    """A log scale of 256 levels, on which a map's values travel as bytes."""

    low: float
    high: float

    @classmethod
    def of_steps(cls, steps: int) -> "Shades":
        return cls(1, max(steps, 2))

    @property
    def levels(self) -> np.ndarray:
        return np.geomspace(self.low, self.high, 256)

    def of(self, values: np.ndarray) -> np.ndarray:
        """The nearest level to each value. NaN gets the highest."""
        inside = np.maximum(np.fmin(values, self.high), self.low)
        return np.rint(np.log(inside / self.low) * (255 / np.log(self.high / self.low))).astype(np.uint8)


def shown_runs(scene: Scene) -> list[int]:
    return [index for index, run in enumerate(scene.runs) if not (run.hidden or run.is_recorded)]


def mapped_index(scene: Scene) -> int:
    """The run of a map that shows one: the view's, or else the last that is not recorded."""
    live = [index for index, run in enumerate(scene.runs) if not run.is_recorded]
    return scene.view.maps.run if scene.view.maps.run in live else live[-1]


def is_shown(scene: Scene, name: str) -> bool:
    return scene.view.maps.show == name and bool(scene.live_runs)


def first_and_finest(messages: list[Any]) -> list[Any]:
    first, *tiles = messages
    finest = {tile.get("run"): tile["size"] for tile in tiles}
    return [first, *(tile for tile in tiles if tile["size"] == finest[tile.get("run")])]


def while_unchanged(problem: Problem, runs: list[Run], but: Collection[str] = ()) -> dict[str, Any]:
    """What a question must hold for a recorded map to answer it truly: all but these keys and options."""
    if not problem.runs_offline:
        return {}
    keys = problem.scene.model_dump(exclude={"view", "runs", "goal"})
    options = ((f"runs.{place}.{name}", value) for place, run in enumerate(runs) for name, value in run.options.items())
    return {f"scene.{path}": value for path, value in (*keys.items(), *options) if path not in but}


def with_every_run(problem: Problem) -> Problem:
    """A reader of an exported page may bring a hidden run back."""
    return problem.changed(runs=[run.changed(hidden=False) for run in problem.scene.runs])
