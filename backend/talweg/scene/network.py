"""How a scene gives its network and its data."""

from typing import Annotated, Any

from pydantic import Field, field_validator, model_validator

from talweg.core.errors import SceneError
from talweg.core.limits import MAX_COLUMNS, MAX_DEPTH, MAX_ROWS, MAX_RUNS, MAX_STEPS, MAX_WIDTH
from talweg.core.options import Option, choice, count, toggle
from talweg.scene.base import Point, Schema, declared, filled_in
from talweg.scene.network_view import PlaneKind
from talweg.scene.run import Run
from talweg.scene.table import Table, Text

_OWNER = "network"

SIZE = count("size", "Rows", 500, "Rows in all, before the test share is set aside.", 2, MAX_ROWS)
NOISE = Option("noise", "Noise", 0.0, "The spread of the noise in generated data.", range=(0, 0.5), limits=(0, 10))
TEST_SHARE = Option("test_share", "Test share", 0.2, "The share of the rows that is kept for testing.", range=(0, 0.9))
TASK = choice("task", "Task", ("auto", "classification", "regression"), "Whether the target is a class or a number.")

DEPTH = Option("depth", "Hidden layers", 2, "The length of `hidden`.", "integer", range=(0, MAX_DEPTH))
WIDTH = count("hidden", "Units", 8, "The width of a hidden layer.", 1, MAX_WIDTH)
INIT_SCALE = Option(
    "init_scale",
    "Scale",
    1.0,
    "Multiplies the first weights.",
    range=(0.01, 10),
    scale="log",
    limits=(0, 1e3),
    group="Weights",
)
BATCH_NORM = toggle(
    "batch_norm", "Batch normalisation", False, "Standardises each hidden unit over the batch.", "Layers"
)
RESIDUAL = toggle(
    "residual", "Residual", False, "Adds a hidden layer's output to that of the next, if as wide.", "Layers"
)
FEATURES = choice(
    "features",
    "Given as",
    ("pixels", "histogram", "hog", "words"),
    "An image's pixels, a histogram of its colours, histograms of its oriented gradients, or a bag of visual words.",
    "Input features",
)
SQUARES = toggle("squares", "Squares", False, "Adds the square of each input.", "Input features")
PRODUCT = toggle("product", "Product", False, "Adds the product of the two inputs.", "Input features")
POLAR = toggle("polar", "Polar", False, "Adds the radius, and the cosine and sine of the angle.", "Input features")


class HeldPlane(Schema):
    """A dragged start, and the training from the seed's own weights that gave the plane it was dragged in."""

    kind: PlaneKind
    runs: Annotated[list[Run], Field(max_length=MAX_RUNS)]
    steps: Annotated[int, Field(ge=1, le=MAX_STEPS)]
    batch_size: Annotated[int, Field(ge=1, le=10**6)]
    noise: Annotated[float, Field(ge=0, le=1e9)] = 0.0
    start: Point = Field(description="In the plane's coordinates.")


class NetworkSpec(Schema):
    """A data set and the network that learns it. A bare string is a data set's name."""

    dataset: str = filled_in("A name from the catalogue, or `table` for the scene's own table.")
    size: Annotated[int, declared(SIZE, _OWNER)] = filled_in(SIZE.help)
    noise: Annotated[float, declared(NOISE, _OWNER)] = filled_in(NOISE.help)
    test_share: Annotated[float, declared(TEST_SHARE, _OWNER)] = 0.2
    table: Table | None = Field(None, description="The user's own data. Nothing else in a scene holds its rows.")
    digest: Text | None = Field(None, description="Of the table, filled in. A link with no table knows its file by it.")
    target: str | None = Field(None, description="The table's column to predict. By default its last one of data.")
    ignored: Annotated[list[Text], Field(max_length=MAX_COLUMNS)] | None = Field(
        None, description="The table's columns that are not inputs. By default row numbers, text and mostly empty ones."
    )
    task: Annotated[str, declared(TASK, _OWNER)] = "auto"
    hidden: Annotated[list[Annotated[int, declared(WIDTH, _OWNER)]], Field(max_length=MAX_DEPTH)] = filled_in(
        "The width of each hidden layer."
    )
    activation: str = filled_in("What each hidden unit applies.")
    loss: str = filled_in("What training minimises.")
    init: str = "xavier"
    init_scale: Annotated[float, declared(INIT_SCALE, _OWNER)] = 1.0
    batch_norm: Annotated[bool, declared(BATCH_NORM, _OWNER)] = False
    residual: Annotated[bool, declared(RESIDUAL, _OWNER)] = False
    features: Annotated[str, declared(FEATURES, _OWNER)] = "pixels"
    squares: Annotated[bool, declared(SQUARES, _OWNER)] = False
    product: Annotated[bool, declared(PRODUCT, _OWNER)] = False
    polar: Annotated[bool, declared(POLAR, _OWNER)] = False
    plane: HeldPlane | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"dataset": given} if isinstance(given, str) else given

    @field_validator("table", mode="before")
    @classmethod
    def _is_no_file_name(cls, given: Any) -> Any:
        """JSON cannot hold a path object, so no link or request can open a file."""
        if isinstance(given, str):
            raise SceneError("network.table", "give a file with --data or, in Python, as a pathlib.Path.")
        return given
