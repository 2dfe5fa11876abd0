"""What a surface's TOML file may hold."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from talweg import formula
from talweg.core.errors import SceneError, unknown
from talweg.core.limits import MAX_COORDINATE, MAX_RUNS, MAX_STEPS
from talweg.core.options import Option
from talweg.optimizers import named_optimizer

MAX_TABLE_ROWS = 500

Number = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Slider(Entry):
    """Without `min` and `max`, it gets a range that holds its default."""

    default: Number = 1
    min: Number | None = None
    max: Number | None = None
    scale: Literal["linear", "log", "complement"] = "linear"
    label: str = ""
    help: str = ""

    @property
    def range(self) -> tuple[float, float]:
        reach = max(5, 2 * abs(self.default))
        low, high = {
            "linear": (-reach, reach),
            "log": (self.default / 1000, self.default * 100),
            "complement": (0, max(0.999, self.default)),
        }[self.scale]
        return low if self.min is None else self.min, high if self.max is None else self.max

    @model_validator(mode="after")
    def _check(self) -> Self:
        low, high = self.range
        if not (low <= self.default <= high and low < high):
            raise ValueError("give a min below the max, and a default between them.")
        if (self.scale == "log" and low <= 0) or (self.scale == "complement" and high >= 1):
            raise ValueError("a log slider stays above 0, and a complement slider below 1. Change its range.")
        return self

    def option(self, name: str) -> Option:
        limits = (-MAX_COORDINATE, MAX_COORDINATE)
        symbol = formula.name_tex(name)
        return Option(
            name, self.label, self.default, self.help, symbol=symbol, range=self.range, scale=self.scale, limits=limits
        )


class SidePlot(Entry):
    """The data and the model. `across`, `up` and `classes` name columns."""

    across: str
    up: str
    # With classes, the model is a score whose sign is the class. Without, it predicts `up` from `across`.
    classes: str | None = None
    model: str


class SurfaceFile(Entry):
    formula: str
    title: str = ""
    group: str = "Your surfaces"
    teaches: str = ""
    domain: tuple[tuple[Number, Number], tuple[Number, Number]] | None = None
    start: tuple[Number, Number] | None = None
    steps: Annotated[int, Field(ge=1, le=MAX_STEPS)] = 1000
    runs: Annotated[tuple[str, ...], Field(max_length=MAX_RUNS)] = ("sgd", "momentum", "adam")
    params: dict[str, Slider] = Field(default_factory=dict)
    rates: dict[str, Annotated[float, Field(gt=0, le=1e7)]] = Field(default_factory=dict)
    table: dict[str, Annotated[tuple[float, ...], Field(min_length=1, max_length=MAX_TABLE_ROWS)]] = Field(
        default_factory=dict
    )
    plot: SidePlot | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if any(high <= low for low, high in self.domain or ()):
            raise SceneError("domain", "give each lower end first, such as [[-2, 2], [-1, 3]].")
        self.runs = tuple(named_optimizer(name, "runs").name for name in self.runs)
        self.rates = {named_optimizer(name, "rates").name: rate for name, rate in self.rates.items()}
        if len({len(column) for column in self.table.values()}) > 1:
            lengths = ", ".join(f"{name} has {len(column)}" for name, column in self.table.items())
            raise SceneError("table", f"give every column the same number of rows: {lengths}.")
        for key in ("across", "up", "classes") if self.plot else ():
            if (column := getattr(self.plot, key)) is not None and column not in self.table:
                raise SceneError(f"plot.{key}", unknown("column", column, self.table))
        return self
