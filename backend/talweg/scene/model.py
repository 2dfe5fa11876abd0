"""The scene: the one value that links, files, embeds, Python and the socket all carry."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_RUNS, MAX_SEED, MAX_STEPS, MAX_WORK
from talweg.problems.network.plan import check_plans
from talweg.core.options import Option
from talweg.scene.base import Schema, Point, Problem, declared, filled_in
from talweg.scene.network import NetworkSpec
from talweg.scene.run import Run, resolve_runs
from talweg.scene.surface import SurfaceSpec
from talweg.scene.view import View

STEPS = Option("steps", "Steps", 1000, "How long each run is.", kind="integer", range=(1, MAX_STEPS), scale="log")
NOISE = Option(
    "noise",
    "Gradient noise",
    0.0,
    "The spread of the normal noise added to each gradient. All runs get the same.",
    symbol=r"\sigma",
    range=(1e-3, 100),
    scale="log",
    limits=(0, 1e9),
)
SEED = Option("seed", "Seed", 0, "Decides everything random.", kind="integer", range=(0, 99), limits=(0, MAX_SEED))
BATCH_SIZE = Option(
    "batch_size",
    "Batch size",
    32,
    "Rows that each gradient is taken from.",
    kind="integer",
    range=(1, 512),
    scale="log",
    limits=(1, 10**6),
)
# What a step of a second-order run may cost, in steps of the others.
_SECOND_ORDER_COST = 16


class Scene(Schema):
    """Only the problem is required. Validation fills in every default."""

    version: Literal[1] = 1
    surface: SurfaceSpec | None = None
    network: NetworkSpec | None = None
    start: Point = filled_in("Where every run begins.")
    steps: Annotated[int, declared(STEPS)] = filled_in(STEPS.help)
    runs: Annotated[list[Run], Field(max_length=MAX_RUNS)] = filled_in("By default the problem's own race.")
    seed: Annotated[int, declared(SEED)] = 0
    noise: Annotated[float, declared(NOISE)] = Field(0.0, description=NOISE.help)
    batch_size: Annotated[int | None, declared(BATCH_SIZE)] = Field(None, description=BATCH_SIZE.help)
    view: View = Field(default_factory=View)

    @model_validator(mode="after")
    def _resolve(self) -> Self:
        if self.surface and self.start:
            self.surface.bring_into_view(self.start)
        # A scene that holds its rates is checked on every drag, and needs none chosen.
        has_rates = self.runs is not None and all("lr" in run.options for run in self.runs)
        problem = self.surface.definition if self.surface and has_rates else self.problem
        if self.surface:
            surface = self.surface.definition
            self.start = self.start or self.surface.default_start
            self.batch_size = surface.checked_batch_size(self.batch_size)
        self.steps = self.steps or problem.steps
        if self.runs is None:
            self.runs = [Run(optimizer=name) for name in problem.race]
        resolve_runs(self.runs, problem)
        if self.surface and (excess := sum(map(self.cost, self.runs)) / MAX_WORK) > 1:
            remedy = "Use fewer steps or runs, or a shorter formula."
            raise SceneError("steps", f"this is {excess:.3g} times the most work that a scene may ask for. {remedy}")
        if self.network:
            if self.start and any(self.start):
                raise SceneError("start", 'a network starts from weights. Change "seed", or drag its start.')
            self.start = (0.0, 0.0)
            self.batch_size = self.batch_size or int(BATCH_SIZE.default)
            check_plans(self)
        return self

    @property
    def problem(self) -> Problem:
        if self.network and self.surface:
            raise SceneError("network", 'give either a "surface" or a "network", not both.')
        if self.network:
            return self.network.definition
        if self.surface is None:
            raise SceneError("surface", 'name the problem, such as {"surface": "rosenbrock"}.')
        return self.surface.tuned(self.start)

    def cost(self, run: Run) -> int:
        """The most work that a run on the surface takes, in plain steps."""
        if self.surface is None:
            raise SceneError("surface", "this needs a scene with a surface.")
        return (
            self.steps
            * self.surface.definition.loss_function.cost
            * (_SECOND_ORDER_COST if "line_search" in run.options else 1)
        )

    def _repr_html_(self) -> str:
        """In a notebook, the exported page."""
        from talweg.export.page import notebook_frame

        return notebook_frame(self)
