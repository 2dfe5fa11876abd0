"""Checking a scene, running it, and handing it on as a link."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from talweg.analysis.tables import runs_csv, runs_json
from talweg.core.stream import finish
from talweg.problems import Problem, problem_class, resolve
from talweg.problems.results import RunResult
from talweg.scene import Scene, Source, validated
from talweg.scene.model import kinds
from talweg.scene.sources import read, to_link

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Runs = TypeVar("Runs", bound=RunResult)


@dataclass(frozen=True)
class Result(Generic[Runs]):
    # With every default filled in.
    scene: Scene = field(repr=False)
    runs: list[Runs]
    # Sentences on what was done to the user's table.
    notices: list[str] = field(default_factory=list, repr=False)

    def figure(self, kind: Literal["paths", "loss"] | None = None) -> "Figure":
        """A Plotly figure: by default the paths on a surface, or a network's loss curves."""
        from talweg.api.plotly_figure import figure

        return figure(problem_of(self.scene), self.runs, kind)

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
        specs = {kind: problem_class(kind).from_python(given[kind]) for kind in kinds() if given.get(kind)}
        given = {**given, **specs}
    problem = finish(resolve(validated(Scene, given)))
    for notice in [] if isinstance(source, Scene) else problem.notices:
        logging.getLogger("talweg").warning("Note: %s", notice)
    return problem


def load(source: Source) -> Scene:
    """A checked scene with every default filled in, from a dict, a `Scene`, JSON text, a link or a file's path."""
    return problem_of(source).scene


def run(scene: Source) -> Result[Any]:
    """Run every optimizer in a scene, given as a dict, a `Scene`, a file's path or a share link.

    Raises `ValueError`, naming the field and the remedy, if the scene is bad.
    """
    problem = problem_of(scene)
    return Result(problem.scene, finish(problem.results()), problem.notices)


def link(source: Source, base: str = "http://127.0.0.1:8765/", *, with_data: bool = False) -> str:
    """A link that opens the scene on the server at `base`. It holds the user's table only `with_data`."""
    return to_link(load(source).shared(with_data), base)
