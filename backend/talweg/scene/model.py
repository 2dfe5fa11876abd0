"""The scene: the one value that links, files, embeds, Python and the socket all carry."""

from functools import cache
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_RUNS, MAX_SEED, MAX_STEPS
from talweg.core.options import Option
from talweg.scene.base import Schema, Vector, declared, filled_in
from talweg.scene.goal import Goal
from talweg.scene.network import NetworkSpec
from talweg.scene.recorded import RecordedSpec
from talweg.scene.run import Run
from talweg.scene.surface import SurfaceSpec
from talweg.scene.table import Table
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
# Marks a key that holds a kind of problem. Its code is in the folder of that name under `problems/`.
PROBLEM = object()


class Scene(Schema):
    """Only the problem is required. `talweg.load` fills in every default."""

    version: Literal[1] = 1
    surface: Annotated[SurfaceSpec | None, PROBLEM] = None
    network: Annotated[NetworkSpec | None, PROBLEM] = None
    recorded: Annotated[RecordedSpec | None, PROBLEM] = None
    start: Vector = filled_in("Where every run begins: a number for each dimension.")
    steps: Annotated[int, declared(STEPS)] = filled_in(STEPS.help)
    runs: Annotated[list[Run], Field(max_length=MAX_RUNS)] = filled_in("By default the problem's own race.")
    seed: Annotated[int, declared(SEED)] = 0
    noise: Annotated[float, declared(NOISE)] = Field(0.0, description=NOISE.help)
    batch_size: Annotated[int | None, declared(BATCH_SIZE)] = Field(None, description=BATCH_SIZE.help)
    goal: Goal | None = Field(None, description="Makes it an exercise.")
    view: View = Field(default_factory=View)

    @model_validator(mode="after")
    def _has_one_problem(self) -> Self:
        match [kind for kind in kinds() if getattr(self, kind) is not None]:
            case []:
                raise SceneError("surface", 'name the problem, such as {"surface": "rosenbrock"}.')
            case [first, second, *_]:
                raise SceneError(second, f'give either a "{first}" or a "{second}", not both.')
        return self

    @property
    def kind(self) -> str:
        """The key that holds its problem."""
        return next(kind for kind in kinds() if getattr(self, kind) is not None)

    @property
    def live_runs(self) -> list[Run]:
        """Those that are not recorded, and so can be taken again with other settings."""
        return [run for run in self.runs if not run.is_recorded]

    @property
    def table(self) -> Table | None:
        """The user's own data."""
        return self.network.table if self.network else None

    def shared(self, with_data: bool = False) -> Self:
        """As it is handed on. The user's table goes along only when that is asked for."""
        return self if with_data or not self.network else self.changed(network=self.network.changed(table=None))

    def _repr_html_(self) -> str:
        """In a notebook, the exported page."""
        from talweg.api.files import for_notebook

        return for_notebook(self)


@cache
def kinds() -> list[str]:
    """The keys that can hold a problem."""
    return [name for name, field in Scene.model_fields.items() if PROBLEM in field.metadata]
