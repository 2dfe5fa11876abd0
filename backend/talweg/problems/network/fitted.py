"""A trained network, handed back to Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from talweg.core.errors import SceneError, quoted, unknown
from talweg.core.stream import finish
from talweg.problems.network.data import bucket, padded
from talweg.problems.network.datasets import Rows
from talweg.problems.network.model import NORM_EPSILON
from talweg.problems.network.pictures import answers
from talweg.problems.network.plan import Plan, network_of, plan_of
from talweg.problems.network.table import column_inputs, input_columns
from talweg.problems.network.training import Trained
from talweg.scene import Run, Scene
from talweg.scene.table import Column

_ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Fitted:
    """Only data, so that a result can be pickled."""

    scene: Scene
    run: Run
    # Those of its last checkpoint, as in `Trained`.
    taken_at: np.ndarray
    checkpoints: np.ndarray

    @property
    def plan(self) -> Plan:
        return plan_of(self.scene, self.run)

    def columns(self, rows: Rows) -> list[Column]:
        table = network_of(self.scene).table
        return input_columns(table, rows) if table else [Column(name=name, values=[]) for name in rows.names]

    def weights(self) -> list[tuple[np.ndarray, np.ndarray]]:
        model, member = self.plan.config.model, self.checkpoints[0, 0].copy()
        layers, statistics = model.split(member[: model.size]), member[model.size :].reshape(2, -1)
        for layer in layers:
            if "gain" in layer:
                (mean, variance), statistics = np.split(statistics, [len(layer["gain"])], axis=1)
                scale = layer["gain"] / np.sqrt(variance + NORM_EPSILON)
                layer.update(weight=layer["weight"] * scale, bias=layer["bias"] - mean * scale)
        return [(layer["weight"], layer["bias"]) for layer in layers]

    def encode(self, rows: Any) -> np.ndarray:
        data = self.plan.data
        return data.encode(_raw_inputs(rows, self.columns(data.rows)))

    def predict(self, rows: Any) -> np.ndarray:
        plan = self.plan
        raw = _raw_inputs(rows, self.columns(plan.data.rows))
        last = Trained(plan, self.taken_at, self.taken_at, np.zeros((1, 0)), self.checkpoints)
        parts = np.split(raw, range(_ROWS_AT_ONCE, len(raw), _ROWS_AT_ONCE))
        given = np.hstack([finish(answers(last, padded(part, bucket(len(part), 64))))[0] for part in parts])
        return (given.T if plan.config.model.classes else given[0])[: len(raw)].astype(float)


def _raw_inputs(rows: Any, columns: list[Column]) -> np.ndarray:
    cells = _cells(rows, [column.name for column in columns])
    numbers = [
        np.array(list(map(partial(_number, column), own)), float) for column, own in zip(columns, cells, strict=True)
    ]
    return np.column_stack([each for pair in zip(columns, numbers, strict=True) for each in column_inputs(*pair)])


def _cells(rows: Any, names: list[str]) -> Sequence[Any]:
    """For each name, its cell in every row."""

    def named(holder: Any) -> list[Any]:
        for name in names:
            if name not in holder:
                raise SceneError("rows", f"the column {quoted(name)} is missing.")
        return [holder[name] for name in names]

    if isinstance(rows, Mapping) or hasattr(rows, "columns"):
        cells = [np.asarray(column, object).ravel() for column in named(rows)]
        if len(set(map(len, cells))) > 1:
            raise SceneError("rows", "give every column the same number of values.")
        return cells
    if isinstance(rows, Sequence):
        rows = [named(row) if isinstance(row, Mapping) else row for row in rows]
    table = np.asarray(rows, object)
    # One row, or the values of a lone input, may come flat. An image may come as a square.
    is_flat = table.ndim < 2 and (len(names) == 1 or table.size in (0, len(names)))
    if not is_flat and (table.ndim < 2 or np.prod(table.shape[1:]) != len(names)):
        listed = ", ".join(map(quoted, names[:8])) + ", …" * (len(names) > 8)
        raise SceneError("rows", f"give each row {len(names)} values: {listed}.")
    return list(table.reshape(-1, len(names)).T)


def _number(column: Column, cell: Any) -> float:
    """As a table holds it: NaN for a gap, and a label's index for text."""
    if isinstance(cell, str) and cell in column.labels:
        return column.labels.index(cell)
    if str(cell) in ("None", "", "nan", "<NA>"):
        return np.nan
    if column.labels:
        if str(cell) not in column.labels:
            raise SceneError("rows", unknown(f"value of {quoted(column.name)}", str(cell), column.labels))
        return column.labels.index(str(cell))
    try:
        return float(cell)
    except (TypeError, ValueError):
        raise SceneError("rows", f"{quoted(column.name)} takes numbers, not {quoted(str(cell))}.") from None
