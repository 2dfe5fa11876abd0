"""Messages about networks.

| Job | Ask | Sends |
|---|---|---|
| `describe` | | `Description`, with `network`. Options of a run card include regularisers and overrides |
| `paths` | | `PathPart`s: `step`, `loss`, `test_loss`, `accuracy`, `test_accuracy`, `gradient_norm`, `lr`, |
| | | `evaluations`, and under early stopping `validation_loss`. Progress is the last `step` over `steps` |
| `landscape` | `LandscapeAsk` | `Landscape`, a `Projection` for each run on it, then `Grid` |
| `predictions` | | `Points`, then a `Boundary`, `Curve` or `Features` for each run |
| `diagnostics` | | `Diagnostics` for each run |
| `line` | | `Line` |
| `read_table` | `TableAsk` | `TableRead`. It needs no scene |

Each job works from the scene alone, and jobs share their training, so all can be asked for at once.
A run has up to 101 checkpoints, unevenly spaced. Every per-run message names the `step` of each of its
frames: to scrub, show the last frame at or before the step. Arrays are flat, the frame varying slowest.
"""

from typing import Annotated, Literal

from pydantic import Base64Bytes, Field
from typing_extensions import TypedDict

from talweg.core.arrays import Bytes, Floats, Integers
from talweg.problems.network.table import Table
from talweg.core.options import Option
from talweg.scene.base import Schema, Window
from talweg.scene.network import HeldPlane
from talweg.scene.network_view import PlaneKind


class DatasetEntry(TypedDict):
    """To change to one, replace the scene's `network` with `{"dataset": name}`."""

    name: str
    title: str
    teaches: str


class NetworkInfo(TypedDict):
    datasets: list[DatasetEntry]
    title: str
    teaches: str
    # To be shown with the data, if not empty.
    credit: str
    # Keys of the scene's `network`: those that apply to this data.
    data_options: list[Option]
    model_options: list[Option]
    # The length of `network.hidden`, and each of its entries.
    depth: Option
    width: Option
    # The scene's own model: inputs, hidden widths, outputs.
    layers: list[int]
    parameters: int
    # Empty for a regression, whose accuracies are NaN.
    classes: tuple[str, ...]
    target: str
    train_rows: int
    test_rows: int
    # Of a table: rows that lack a target or do not fit, and columns that are not used.
    rows_left_out: int
    columns_left_out: tuple[str, ...]
    # The table's columns that are not inputs. To change them, set `network.ignored` to another such list.
    ignored: tuple[str, ...]
    # Sentences on what was done to the table, to be shown with it.
    notices: list[str]
    # For each run, whether it overrides the model, and so is on the landscape only when selected.
    own_model: list[bool]


class LandscapeAsk(Schema):
    # By default the plane's own window.
    window: Window | None = None
    # A coarse grid keeps up with a gesture.
    fine: Annotated[bool, Field(strict=True)] = True


class Landscape(TypedDict):
    """The plane of `view.network.plane`, for the model of `view.network.selected` or else the scene's own."""

    type: Literal["landscape"]
    kind: PlaneKind
    # The whole picture. The `Grid` that follows covers this, or the window asked for.
    window: Window
    # The share of the paths' variance along each axis.
    explained: tuple[float, float]
    # The runs on it.
    runs: list[int]
    # A sentence on which loss this is, to be shown with it.
    note: str
    # To drag the start, set the scene's `network.plane` to this with another `start`. Its `start` is where
    # the handle is now. The plane and its grid then stay still until `network.plane` is set to null.
    hold: HeldPlane
    # Whether this is the scene's held plane, in which case `view.network.plane` has no effect.
    held: bool


class Projection(TypedDict):
    """A run's checkpoints in the plane."""

    type: Literal["projection"]
    run: int
    step: Floats
    x: Floats
    y: Floats
    # The landscape's loss at the checkpoint itself, and at its shadow in the plane, where a 3D path lies.
    true_loss: Floats
    plane_loss: Floats


class Points(TypedDict):
    """The data, in its own units, to draw predictions over: up to 1,000 rows, or 40 images."""

    type: Literal["points"]
    view: Literal["boundary", "curve", "features"]
    # What a boundary or curve spans. A curve of class probabilities runs from 0 to 1.
    window: Window
    axes: tuple[str, str]
    # True if there are more than two inputs: the boundary is then a slice, with the others at their means.
    is_slice: bool
    # Empty for images. On a curve of classes, y is 1 for every class but the first.
    x: Floats
    y: Floats
    # A class's index, or a regression's target from 0 to 1 as in `Boundary.value`.
    target: Floats
    is_test: Bytes
    # [row, 8, 8], ink from 0 to 255, top row first.
    images: Bytes


class Boundary(TypedDict):
    """[frame, size, size] over `Points.window`, ends included, a row for each y from the lowest."""

    type: Literal["boundary"]
    run: int
    step: Floats
    size: int
    # From 0 to 255. Two classes: the probability of the second. More: that of `label`.
    # A regression: the prediction, between the lowest and highest target.
    value: Bytes
    # The likeliest class, if there are more than two.
    label: Bytes | None


class Curve(TypedDict):
    """[frame, line, size] across `Points.window`, for data with one input."""

    type: Literal["curve"]
    run: int
    step: Floats
    size: int
    # `fit`, with `low` and `high` at one standard deviation under a Gaussian loss; or the classes.
    lines: tuple[str, ...]
    y: Floats


class Features(TypedDict):
    """[frame, unit, 8, 8]: the weights into the first layer's first units. 128 is zero; each unit fills 1 to 255."""

    type: Literal["features"]
    run: int
    step: Floats
    units: int
    weights: Bytes


class Diagnostics(TypedDict):
    """At up to 26 of a run's checkpoints, for its own model's data loss on `rows` of its training rows."""

    type: Literal["diagnostics"]
    run: int
    step: Floats
    rows: int
    # Hidden layers.
    depth: int
    bins: int
    # [frame, depth + 1], the output layer last.
    gradient_norm: Floats
    # [frame, depth, bins] counts of activations, and [frame, depth, 2] for the span of those bins.
    histogram: Integers
    span: Floats
    # The Hessian's top eigenvalue and, for plain gradient descent, the 2 / lr above which it is unstable.
    sharpness: Floats
    stability_limit: Floats | None


class Line(TypedDict):
    """The data loss between the last weights of the runs `view.network.between`, at 0 and 1, and a little beyond."""

    type: Literal["line"]
    runs: tuple[int, int]
    # Why there is no line, if the arrays are empty.
    note: str
    position: Floats
    loss: Floats


class TableAsk(Schema):
    """A file's bytes in base64, or else its text. The name's ending tells a workbook from text."""

    content: Base64Bytes | None = None
    text: str = ""
    name: str = ""


class TableRead(TypedDict):
    """Set the scene's `network` to `{"table": table}`. `network.target` chooses a column by its name."""

    type: Literal["table"]
    table: Table
