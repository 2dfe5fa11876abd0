"""Checking a scene, running it, and handing it on as a link."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeVar, get_args

import numpy as np

from talweg.analysis.tables import runs_csv, runs_json
from talweg.analysis.verdict import has_passed
from talweg.api.own_optimizers import with_named_optimizers
from talweg.core.errors import SceneError, unknown
from talweg.core.jax_settings import own_settings
from talweg.core.stream import finish
from talweg.problems import Problem, from_python, problem_class, resolve
from talweg.problems.plane import Plane
from talweg.problems.results import RunResult
from talweg.problems.runs import optimizer_of
from talweg.scene import Scene, Source, validated
from talweg.scene.sources import read, to_link
from talweg.scene.view import View

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from plotly.graph_objects import Figure

Runs = TypeVar("Runs", bound=RunResult)
Kind = Literal["paths", "loss"]


class Grid(NamedTuple):
    """As `contour(x, y, loss)` takes it."""

    x: np.ndarray
    y: np.ndarray
    # [row (y), column (x)]
    loss: np.ndarray


@dataclass(frozen=True)
class Result(Generic[Runs]):
    # With every default filled in.
    scene: Scene = field(repr=False)
    runs: list[Runs]
    # Sentences on what was done to the user's table.
    notices: list[str] = field(default_factory=list, repr=False)

    @property
    def passed(self) -> bool | None:
        """Whether a run meets the scene's `goal`. None if it has none."""
        return has_passed(self.scene, self.runs)

    def plot(self, ax: "Axes | None" = None, kind: Kind | None = None) -> "Axes":
        """Draw on matplotlib axes, by default new ones, and give them. `kind` is as for `figure`."""
        from talweg.api.plotting.runs import losses, paths

        if self._shows_paths(kind):
            return paths(ax, self.scene, plane_of(self.scene))
        return losses(ax, self.scene, self.runs)

    def figure(self, kind: Kind | None = None) -> "Figure":
        """A Plotly figure: by default the paths on a surface, or a network's loss curves."""
        from talweg.api.plotly_figure import losses, paths

        if self._shows_paths(kind):
            return paths(self.scene, plane_of(self.scene), self.runs)
        return losses(self.scene, self.runs)

    def grid(self, window: Sequence[Sequence[float]] | None = None) -> Grid:
        """The raw losses under the paths, over `window`, [[x0, x1], [y0, y1]], or else the part in view."""
        plane = plane_of(self.scene)
        spans = validated(View, {"window": window}).window or self.scene.view.window or plane.window
        found = finish(plane.grid(spans, True))
        x, y = (np.linspace(low, high, found["size"]) for low, high in spans)
        return Grid(x, y, np.array(found["loss"], float))

    def _shows_paths(self, kind: Kind | None) -> bool:
        if kind is None:
            return "path" in problem_class(self.scene.kind).run_result.__dataclass_fields__
        if kind not in get_args(Kind):
            raise SceneError("kind", unknown("kind", kind, get_args(Kind)))
        return kind == "paths"

    def _repr_html_(self) -> str:
        return self.scene._repr_html_()

    def to_json(self, *, with_data: bool = False) -> str:
        """`{"runs": [...], "scene": {...}}`, with null for a number that is not finite, and no table of the user's."""
        return runs_json(self.scene, self.runs, with_data)

    def to_csv(self) -> str:
        """A row for each recorded step of each run."""
        return runs_csv(self.runs)


def problem_of(source: Source) -> Problem:
    """Never for input from the network: it opens files, and takes Python's own objects."""
    given = read(source)
    if isinstance(given, Mapping):
        given = from_python(with_named_optimizers(given))
    problem = finish(resolve(validated(Scene, given)))
    # A function that the user's code calls may have been defined anew.
    for rule in filter(None, (optimizer_of(run).python for run in problem.scene.runs)):
        rule.edition += 1
    for notice in [] if isinstance(source, Scene) else problem.notices:
        logging.getLogger("talweg").warning("Note: %s", notice)
    return problem


def plane_of(scene: Scene) -> Plane:
    plane = finish(problem_of(scene).plane())
    if plane is None:
        raise SceneError("kind", 'this problem has no plane to draw paths in. Use "loss".')
    return plane


def load(source: Source) -> Scene:
    """A checked scene with every default filled in, from a dict, a `Scene`, JSON text, a link or a file's path."""
    return problem_of(source).scene


@own_settings()
def run(scene: Source) -> Result[Any]:
    """Run every optimizer in a scene, given as a dict, a `Scene`, a file's path or a share link.

    Raises `ValueError`, naming the field and the remedy, if the scene is bad. An error in an optimizer's own code
    ends only its run, which is then "failed" and has the `error`.
    """
    problem = problem_of(scene)
    runs = finish(problem.results())
    for failed in (run for run in runs if run.error):
        logging.getLogger("talweg").error("%s failed at step %d: %s", failed.label, failed.steps + 1, failed.error)
    return Result(problem.scene, runs, problem.notices)


def link(source: Source, base: str = "http://127.0.0.1:8765/", *, with_data: bool = False) -> str:
    """A link that opens the scene on the server at `base`. It holds the user's table only `with_data`."""
    return to_link(load(source).shared(with_data), base)
