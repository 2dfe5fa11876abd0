"""How a scene gives its network and its data."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, ModelWrapValidatorHandler, PrivateAttr, model_validator

from talweg.core.errors import SceneError, unknown
from talweg.core.limits import MAX_COLUMNS, MAX_DEPTH, MAX_RUNS, MAX_STEPS
from talweg.problems.network import settings
from talweg.problems.network.datasets import DATASETS, TABLE, Dataset, Rows
from talweg.problems.network.losses import losses_for
from talweg.problems.network.notices import table_notices
from talweg.problems.network.reader import read_file
from talweg.problems.network.table import NUMBERS_THE_ROWS, Table, Text, table_rows
from talweg.scene.base import Schema, Point, declared, filled_in
from talweg.scene.network_view import PlaneKind
from talweg.scene.run import Run, resolve_runs

_OWNER = "network"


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
    size: Annotated[int, declared(settings.SIZE, _OWNER)] = filled_in(settings.SIZE.help)
    noise: Annotated[float, declared(settings.NOISE, _OWNER)] = filled_in(settings.NOISE.help)
    test_share: Annotated[float, declared(settings.TEST_SHARE, _OWNER)] = 0.2
    table: Table | None = Field(None, description="The user's own data. Nothing else in a scene holds its rows.")
    target: str | None = Field(None, description="The table's column to predict. By default its last one of data.")
    ignored: Annotated[list[Text], Field(max_length=MAX_COLUMNS)] | None = Field(
        None, description="The table's columns that are not inputs. By default row numbers, text and mostly empty ones."
    )
    task: Annotated[str, declared(settings.TASK, _OWNER)] = "auto"
    hidden: Annotated[list[Annotated[int, declared(settings.WIDTH, _OWNER)]], Field(max_length=MAX_DEPTH)] = filled_in(
        "The width of each hidden layer."
    )
    activation: Annotated[str, declared(settings.ACTIVATION, _OWNER)] = filled_in(settings.ACTIVATION.help)
    loss: Annotated[str, declared(settings.LOSS, _OWNER)] = filled_in(settings.LOSS.help)
    init: Annotated[str, declared(settings.INIT, _OWNER)] = "xavier"
    init_scale: Annotated[float, declared(settings.INIT_SCALE, _OWNER)] = 1.0
    batch_norm: Annotated[bool, declared(settings.BATCH_NORM, _OWNER)] = False
    residual: Annotated[bool, declared(settings.RESIDUAL, _OWNER)] = False
    squares: Annotated[bool, declared(settings.SQUARES, _OWNER)] = False
    product: Annotated[bool, declared(settings.PRODUCT, _OWNER)] = False
    polar: Annotated[bool, declared(settings.POLAR, _OWNER)] = False
    plane: HeldPlane | None = None
    _table_rows: Rows | None = PrivateAttr(None)

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"dataset": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _resolve(self) -> Self:
        self.dataset = self.dataset or (TABLE.name if self.table else "spirals")
        dataset = self.definition
        if self.table and {"product", "polar", "loss", "ignored"} - self.model_fields_set == {"ignored"}:
            self._migrate(self._rows_of(self.table))
        self._table_rows = self._rows_of(self.table) if self.table else None
        self.size = self.size or dataset.size
        self.noise = dataset.noise if self.noise is None else self.noise
        self.hidden = list(dataset.hidden) if self.hidden is None else self.hidden
        self.activation = self.activation or dataset.activation
        rows = self.rows(seed=0)
        self.size = min(self.size, rows.most)
        self.loss = self.loss or losses_for(rows.classes)[0]
        for name in ("product", "polar"):
            if getattr(self, name) and len(rows.names) != 2:
                raise SceneError(f"network.{name}", f"this needs two inputs, not {len(rows.names)}. Turn it off.")
        if self.plane:
            resolve_runs(self.plane.runs, dataset, "network.plane.runs")
        return self

    @model_validator(mode="wrap")
    @classmethod
    def _from_file(cls, given: Any, check: ModelWrapValidatorHandler[Self]) -> Self:
        """Only a path object opens a file. JSON cannot hold one, so no link or request can."""
        file = given.get("table") if isinstance(given, Mapping) else None
        if isinstance(file, str):
            raise SceneError("network.table", "give a file with --data or, in Python, as a pathlib.Path.")
        if not isinstance(file, os.PathLike):
            return check(given)
        network = check({**given, "table": read_file(Path(file))})
        for notice in network.notices:
            logging.getLogger("talweg").warning("%s", notice)
        return network

    def _rows_of(self, table: Table) -> Rows:
        return table_rows(table, self.target, self.task, None if self.ignored is None else tuple(self.ignored))

    def _migrate(self, rows: Rows) -> None:
        """A scene saved with no `ignored` took row numbers as inputs and dropped rows with gaps. Keep its model."""
        if (self.product or self.polar) and len(rows.names) < 2:
            self.ignored = [name for name, why in rows.ignored.items() if why != NUMBERS_THE_ROWS]
        if self.task == "auto" and self.loss not in losses_for(rows.classes):
            self.task = "regression" if rows.classes else "classification"

    @property
    def notices(self) -> list[str]:
        """What was done to the user's table, in sentences."""
        return table_notices(self.table, self.rows(seed=0), self.size, self.target) if self.table else []

    @property
    def definition(self) -> Dataset:
        if self.dataset == TABLE.name:
            if self.table is None:
                remedy = "this scene came without its data. Drop its file on the page, or give it with --data."
                raise SceneError("network.table", remedy)
            return TABLE
        if self.dataset not in DATASETS:
            raise SceneError("network.dataset", unknown("data set", self.dataset, DATASETS))
        if self.table:
            raise SceneError("network.dataset", 'use "table" to train on the table, or remove the table.')
        return DATASETS[self.dataset]

    def rows(self, seed: int) -> Rows:
        return self._table_rows or self.definition.rows(self.size, self.noise, seed)
