"""Messages of the jobs `basins`, `hypermap`, `tune` and `cloud`.

A map is a square of `size` × `size` cells (a single row if it has one axis), sent flat with x running fastest
and row 0 at the low end of y. The first and last cell of a side are centred on its ends. A map's first message
holds a whole coarse map, and arrives even during a steady drag. Finer passes follow in tiles, each to be drawn
over what is there. A newer request, or `cancel`, stops a job within a tile.
"""

from typing import Literal, NotRequired

from pydantic import Field
from typing_extensions import TypedDict

from talweg.core.arrays import Bytes, Floats, Integers
from talweg.scene import Scene
from talweg.scene.base import Schema, Window
from talweg.scene.maps import Axes, Copies, Resolution, RunIndex, Scale
from talweg.core.status import Status


class Minimum(TypedDict):
    """Its place in the list is its number. The list depends only on the surface, its sliders and its domain."""

    x: float
    y: float
    loss: float
    # A connected floor of equally low points, of which this is one.
    valley: bool


class Share(TypedDict):
    """A line of a legend. The lines come in the order of their codes."""

    # The byte that `outcome` arrays hold: a minimum's number, or 240 and more for the other endings.
    code: int
    minimum: int | None
    # How the runs ended if at no listed minimum. "converged" is then some other minimum, such as one far outside.
    status: Status | None
    share: float


class BasinAsk(Schema):
    """The job `basins` maps every run that is not hidden. It does not depend on the scene's start."""

    window: Window | None = Field(None, description="By default the surface's domain.")
    resolution: Resolution = 256


class BasinTile(TypedDict):
    """Cells of one run's pass of this `size`, from cell `offset` on."""

    type: Literal["basin_tile"]
    run: int
    size: int
    offset: int
    outcome: Bytes
    # Steps to come to rest or to diverge, on a log scale: see `steps_at`. 255 for a run that keeps moving.
    shade: Bytes
    # In the last tile of a pass: the legend, and the span of shades that the middle 98% of its minima's cells have.
    shares: list[Share] | None
    shades: tuple[int, int] | None
    # Of the whole job, from 0 to 1.
    progress: float


class BasinMap(TypedDict):
    type: Literal["basin_map"]
    window: Window
    # Of each pass. The last is less than the resolution asked for if that would pass the limit on work.
    sizes: list[int]
    minima: list[Minimum]
    # What the codes from 240 on stand for.
    statuses: tuple[Status, ...]
    # The step count that each shade stands for.
    steps_at: Floats
    # The first pass, as one tile for each run.
    coarse: list[BasinTile]


class HyperAsk(Schema):
    """The job `hypermap`. Its map does not depend on the run's present values of the mapped options."""

    run: RunIndex = 0
    axes: Axes = Field(default_factory=list)
    resolution: Resolution = 256


class Tick(TypedDict):
    position: float
    label: str


class AxisInfo(TypedDict):
    """A position runs from 0 at the first cell's centre to 1 at the last's."""

    option: str
    label: str
    range: tuple[float, float]
    scale: Scale
    # Whether the option takes only whole numbers. Its cells are then computed at the nearest one.
    whole: bool
    # The value at 1025 evenly spaced positions. Interpolate in it to place and drag the handle, and to zoom.
    values: Floats
    ticks: list[Tick]


class Optimum(TypedDict):
    # The options with the fastest convergence in the long run, and their position along each axis.
    options: dict[str, float]
    position: list[float]


class Theory(TypedDict):
    """Closed forms for gradient descent, momentum or Nesterov on a convex quadratic."""

    # The Hessian's eigenvalues.
    curvatures: tuple[float, float]
    # The edge of stability as a line: its positions along each axis, which may leave 0..1. NaN breaks the line.
    # On a map with one axis it is one point.
    boundary: list[Floats]
    optimum: Optimum | None


class HyperTile(TypedDict):
    """Cells of the pass of this `size`, from cell `offset` on. It has both colourings."""

    type: Literal["hyper_tile"]
    size: int
    offset: int
    # Indices into `statuses`, `loss_at` and `steps_at`.
    status: Bytes
    loss: Bytes
    steps: Bytes
    # On a network: also indices into `loss_at`.
    test_loss: NotRequired[Bytes]
    progress: float


class HyperMap(TypedDict):
    type: Literal["hyper_map"]
    run: int
    axes: list[AxisInfo]
    # The options that can be an axis.
    choices: list[str]
    sizes: list[int]
    statuses: tuple[Status, ...]
    # The lowest loss in the domain. `loss_at` is the final loss above it, on a log scale; its ends include all beyond.
    floor: float
    loss_at: Floats
    steps_at: Floats
    theory: Theory | None
    coarse: HyperTile


class Tuning(TypedDict):
    """How far the job `tune` is, from 0 to 1."""

    type: Literal["tuning"]
    progress: float


class TunedRun(TypedDict):
    """The options chosen, and how the run ends with them after all of the scene's steps."""

    # Empty, and the run unchanged, if every trial failed.
    options: dict[str, float]
    status: Status
    loss: float
    steps: int


class Tuned(TypedDict):
    """Ends the job `tune`, which takes no arguments. To undo it, go back to the scene that was sent."""

    type: Literal["tuned"]
    scene: Scene
    runs: list[TunedRun]
    trials: int
    # Sentences to show: what each run may spend, and the rule that chooses.
    budget: str
    objective: str


class CloudAsk(Schema):
    """The job `cloud` releases copies of every run that is not hidden."""

    copies: Copies = 300


class CloudRun(TypedDict):
    run: int
    # [frame, copy]. NaN once a copy's path is cut.
    x: Floats
    y: Floats
    # [quantile, frame] of the loss. A copy that is cut counts as infinite, or as -infinite if it escaped downhill.
    bands: Floats
    # For each copy, as in a basin map.
    outcome: Bytes
    shares: list[Share]


class Cloud(TypedDict):
    """The copies so far. Each message replaces the one before; the first has a few, and arrives even during a drag."""

    type: Literal["cloud"]
    # Copy i is the single run with the seed (seed + i) mod 2³².
    copies: int
    seed: int
    # The step that each frame shows: every step, or 251 evenly spaced ones.
    frames: Integers
    quantiles: tuple[float, ...]
    minima: list[Minimum]
    statuses: tuple[Status, ...]
    runs: list[CloudRun]
    progress: float
