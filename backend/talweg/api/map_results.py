"""What `talweg.basins`, `hypermap`, `tune` and `cloud` give."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from talweg.analysis.race import TunedRun
from talweg.analysis.tables import json_text
from talweg.api.scenes import plane_of, run
from talweg.problems.outcomes import Minimum, Share
from talweg.scene import Scene
from talweg.scene.view import View

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, kw_only=True)
class MapResult:
    # With every default filled in.
    scene: Scene = field(repr=False)
    # The scene's view, turned to this result.
    view: View = field(repr=False)

    def _repr_html_(self) -> str:
        return self.scene.changed(view=self.view)._repr_html_()

    def to_json(self, *, with_data: bool = False) -> str:
        """The same field names, with null for a number that is not finite, and no table of the user's."""
        return json_text(
            {name: value for name, value in vars(self).items() if name != "view"}
            | {"scene": self.scene.shared(with_data)}
        )


@dataclass(frozen=True, kw_only=True)
class Endings:
    """How many runs of one optimizer ended. The arrays have an entry for each."""

    optimizer: str
    label: str
    # The last good point, along a further axis: of length 2, or 1 in a map of a curve. None for a network's map.
    end: np.ndarray | None = field(repr=False)
    # The final loss.
    loss: np.ndarray = field(repr=False)
    # The names that `talweg.run` uses.
    status: np.ndarray = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Arrivals(Endings):
    # The index in `minima` of the minimum that it ends near, or -1.
    minimum: np.ndarray = field(repr=False)
    shares: list[Share]


@dataclass(frozen=True, kw_only=True)
class BasinRun(Arrivals):
    """Arrays are [row (y), column (x)], or on a curve [column]."""

    # Steps to come to rest or to be cut; all of them if it keeps moving.
    steps: np.ndarray = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Basins(MapResult):
    # The start of each column and of each row. A curve has no rows.
    x: np.ndarray = field(repr=False)
    y: np.ndarray | None = field(repr=False)
    minima: list[Minimum]
    runs: list[BasinRun]

    def plot(self, ax: "Axes | None" = None, run: int = 0) -> "Axes":
        """Draw one run's map on matplotlib axes, by default new ones, and give them."""
        from talweg.api.plotting.maps import basins

        return basins(ax, self, run, plane_of(self.scene.changed(runs=[])))


@dataclass(frozen=True, kw_only=True)
class Hypermap(MapResult, Endings):
    """Arrays are [row (second option), column (first option)], or [column] with one option."""

    # Each option's value at each of its cells.
    axes: dict[str, np.ndarray] = field(repr=False)
    steps: np.ndarray = field(repr=False)
    # On a convex quadratic: each option's values along the edge of stability, and the fastest setting.
    boundary: dict[str, np.ndarray] | None = field(repr=False)
    optimum: dict[str, Any] | None
    # Of a network. These and `loss` are NaN where it diverged.
    test_loss: np.ndarray | None = field(default=None, repr=False)
    test_accuracy: np.ndarray | None = field(default=None, repr=False)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw what the scene's `view.maps.color` names on matplotlib axes, by default new ones, and give them."""
        from talweg.api.plotting.maps import hypermap

        return hypermap(ax, self)


@dataclass(frozen=True, kw_only=True)
class Race(MapResult, Mapping[str, Any]):
    """Its `scene` is the tuned one. It also reads as that scene's dict, so whatever takes a scene takes it."""

    runs: list[TunedRun]
    trials: int
    budget: str
    objective: str

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the tuned runs' losses on matplotlib axes, by default new ones, and give them."""
        return run(self.scene).plot(ax, "loss")

    def __getitem__(self, key: str) -> Any:
        return self.scene.model_dump(include={key})[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.scene.model_dump())

    def __len__(self) -> int:
        return len(self.scene.model_dump())


@dataclass(frozen=True, kw_only=True)
class CloudCopies(Arrivals):
    """Arrays are [copy]."""

    # [copy, frame, 2], NaN once a path is cut.
    path: np.ndarray = field(repr=False)
    # [quantile, frame] of the loss.
    bands: np.ndarray = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Clouds(MapResult):
    # The seed of each copy, and the step of each frame.
    seeds: np.ndarray = field(repr=False)
    frames: np.ndarray = field(repr=False)
    quantiles: tuple[float, ...]
    minima: list[Minimum]
    runs: list[CloudCopies]

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw every copy's path and end on matplotlib axes, by default new ones, and give them."""
        from talweg.api.plotting.maps import clouds

        return clouds(ax, self, plane_of(self.scene))
