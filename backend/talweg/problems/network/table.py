"""How the columns of the user's table become inputs and a target."""

import re
import threading

import numpy as np
from cachetools import LRUCache, cached

from talweg.core.errors import SceneError, quoted, unknown
from talweg.core.limits import MAX_CLASSES, MAX_COLUMNS
from talweg.problems.network.datasets import Rows
from talweg.scene.table import Column, Table

NUMBERS_THE_ROWS = "only numbers the rows"
# A target of whole numbers with no more values than this is read as classes.
_FEW_VALUES = 12
# In fewer rows than this, a measurement may well look like a count of the rows.
_FEW_ROWS = 8
_IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(id|idx|index|uid|no\.|nr\.?)|id[\W_].*|no|#|№|row|rowid|row ?names?|unnamed: \d+"
    r"|(row|case|record|sample|serial|subject|patient)[\W_]?(code )?(no|num|number|id))|.*[a-z](Id|ID)"
)
_TIME = re.compile(r"(?i)(t|time|year|month|week|day|hour|minute|second|age)s?([\W_].*)?")


@cached(LRUCache(maxsize=4), key=lambda table, *rest: (table.digest, table.rows_left_out, *rest), lock=threading.Lock())
def table_rows(table: Table, target: str | None, task: str, ignored: tuple[str, ...] | None = None, /) -> Rows:
    """The rows that have a target. Unless told which to ignore, it leaves out the columns that make poor inputs."""
    cells, columns = _cells(table), table.columns
    names = [column.name for column in columns]
    for key, given in (("target", () if target is None else (target,)), ("ignored", ignored or ())):
        if strangers := [name for name in given if name not in names]:
            raise SceneError(f"network.{key}", unknown("column", strangers[0], names))
    last = max((index for index, column in enumerate(columns) if index and not column.annotation), default=-1)
    aim = last % len(names) if target is None else names.index(target)
    kept = cells[np.isfinite(cells[:, aim])]
    if len(kept) < 2:
        remedy = f"{quoted(names[aim])} is empty, or is text with over {MAX_CLASSES} values. Choose another target."
        raise SceneError("network.target", remedy)
    others = [index for index in range(len(names)) if index != aim]
    if ignored is None:
        unused = _poor_inputs(table, cells, others)
    else:
        unused = {index: "" for index in others if names[index] in ignored}
    used = [index for index in others if index not in unused]
    if not used:
        key = "table" if ignored is None else "ignored"
        causes = "".join(f" {quoted(names[index])} {why}." for index, why in list(unused.items())[:3] if why)
        raise SceneError(f"network.{key}", f"no column is left as an input for {quoted(names[aim])}.{causes}")
    sources = [(index, label) for index in used for label in _input_labels(columns[index])]
    if len(sources) > MAX_COLUMNS:
        remedy = f"{len(sources):,} inputs are too many: a text column is an input for each value."
        raise SceneError("network.table", f"{remedy} Keep to {MAX_COLUMNS}.")
    values, classes = _target(columns[aim], kept[:, aim], task)
    gaps = np.isnan(kept)
    return Rows(
        np.column_stack([each for index in used for each in column_inputs(columns[index], kept[:, index])]),
        values,
        classes,
        tuple(names[i] if label is None else f"{names[i]} = {columns[i].labels[label]}" for i, label in sources),
        names[aim],
        rows_left_out=table.rows_left_out + len(cells) - len(kept),
        ignored={names[index]: why for index, why in sorted(unused.items())},
        gaps={names[index]: int(gaps[:, index].sum()) for index in used if gaps[:, index].any()},
    )


def input_columns(table: Table, rows: Rows) -> list[Column]:
    return [column for column in table.columns if column.name not in (rows.target_name, *rows.ignored)]


def column_inputs(column: Column, values: np.ndarray) -> list[np.ndarray]:
    """The inputs that values of the column give. A gap is NaN in each."""
    labels = _input_labels(column)
    return [values if label is None else np.where(np.isnan(values), np.nan, values == label) for label in labels]


def is_identifier(column: Column) -> bool:
    """Whether it is named as one, and gives nearly every row a whole number or a label of its own."""
    known = [value for value in column.values if value is not None]
    distinct = set(known)
    named = _IDENTIFIER.fullmatch(column.name) is not None
    return named and len(distinct) > 0.75 * len(known) and not any(value % 1 for value in distinct)


def _is_counter(column: Column, lines: int) -> bool:
    """Whether it numbers the file's lines, in any order. A column of years or days is a measurement."""
    known = np.array([value for value in column.values if value is not None])
    if column.labels or len(known) < _FEW_ROWS or _TIME.fullmatch(column.name):
        return False
    return len(set(known)) == len(known) and np.ptp(known) < lines and not (known % 1).any()


def _poor_inputs(table: Table, cells: np.ndarray, among: list[int]) -> dict[int, str]:
    """The columns to leave out, each with its reason. In a sorted file, a row's number gives its class away."""
    lines = (table.sampled_from or len(cells)) + table.rows_left_out
    poor, counters = {}, {}
    for index in among:
        column, filled = table.columns[index], np.isfinite(cells[:, index]).mean()
        if not column.labels and (is_identifier(column) or _is_counter(column, lines)):
            counters[index] = NUMBERS_THE_ROWS
        elif filled < 0.5:
            poor[index] = "is mostly empty" if filled else "is empty, or is text with too many different values"
        elif column.annotation:
            poor[index] = "holds names or remarks"
    # With nothing else to learn from, 1, 2, 3, ... is the x of a curve.
    return poor | counters if len(poor) + len(counters) < len(among) else poor


def _cells(table: Table) -> np.ndarray:
    if len({len(column.values) for column in table.columns}) > 1 or not table.columns[0].values:
        raise SceneError("network.table", "give every column the same number of values, and at least two.")
    for column in table.columns:
        if column.labels and not set(column.values) <= {None, *range(len(column.labels))}:
            raise SceneError("network.table", f"each value of {quoted(column.name)} must be the index of a label.")
    return np.array([column.values for column in table.columns], float).T


def _input_labels(column: Column) -> list[int | None]:
    """The label that each of the column's inputs marks. Two labels need only one input, as a number does."""
    count = len(column.labels)
    return [*range(count == 2, count)] or [None]


def _target(column: Column, values: np.ndarray, task: str) -> tuple[np.ndarray, tuple[str, ...]]:
    distinct, indices = np.unique(values, return_inverse=True)
    few = len(distinct) <= min(_FEW_VALUES, len(values) / 2) and not (distinct % 1).any()
    if task == "regression" and column.labels:
        raise SceneError("network.task", f"{quoted(column.name)} is text, so it can only be classified.")
    if task == "regression" or (task == "auto" and not column.labels and not few):
        return values, ()
    if not 2 <= len(distinct) <= MAX_CLASSES:
        remedy = f"classes need 2 to {MAX_CLASSES} different values, and {quoted(column.name)} has {len(distinct)}."
        raise SceneError("network.target", f"{remedy} Choose another target or task.")
    return indices, tuple(column.labels[int(value)] if column.labels else f"{value:.15g}" for value in distinct)
