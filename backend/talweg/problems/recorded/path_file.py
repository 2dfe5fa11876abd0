"""Finds recorded runs in a table, and tells such a table from one of training data."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from talweg.core.errors import SceneError, quoted
from talweg.core.limits import MAX_LABEL_LENGTH, MAX_ROWS
from talweg.problems.replay import finite_part
from talweg.scene import validated
from talweg.scene.recorded_path import RecordedPath
from talweg.scene.table import Column, Table

# Each matches a title as `_key` gives it.
_STEP = re.compile(r"(global)?(step|iter|iteration|epoch)s?(no|nr|number)?|k|t")
# The last that a table has names its runs.
_OWNERS = ("seed", "method", "optimiser", "optimizer", "run", "name", "label")
# What a log holds besides the points. The page measures the loss itself.
_ASIDE = re.compile(
    r".*(loss|norm|time|seconds)|f|fx|fxy|value|objective|cost|lr|learningrate|stepsize|evaluations|status"
    r"|(average|simplex|grad|gradient).*"
)
_COORDINATE = re.compile(r"[xyz]|(x|w|theta|θ|p|param)\d*")


class FoundPaths(NamedTuple):
    """With no runs and no doubt, the table is training data."""

    runs: list[dict[str, Any]]
    # Why the user must choose between paths and training data.
    doubt: str = ""


def _key(title: str) -> str:
    """Without a unit, case or punctuation."""
    return re.sub(r"\s[(\[].*|[\W_]", "", unicodedata.normalize("NFKC", title).casefold())


def _numbers(column: Column) -> np.ndarray:
    return np.array(column.values, float)


def _counts_rows(column: Column) -> bool:
    values = _numbers(column)
    return not column.labels and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _text(column: Column, value: float | None) -> str:
    if value is None:
        return ""
    return column.labels[int(value)] if column.labels else f"{column.name} {value:g}"


def _run(label: str, rows: list[int], places: list[Column], step: Column | None) -> dict[str, Any]:
    points = np.column_stack([_numbers(column)[rows] for column in places])
    is_whole = ~np.isnan(points).any(axis=1)
    if not is_whole[0] or (np.diff(is_whole.astype(int)) > 0).any():
        raise SceneError("path", f"row {rows[int(is_whole.argmin())] + 1} of its data lacks a number.")
    keys: dict[str, Any] = {"path": points}
    if step and not np.array_equal(steps := _numbers(step)[rows], range(len(rows))):
        if not np.isfinite(steps).all() or (steps % 1).any():
            raise SceneError("step", f"the column {quoted(step.name)} must hold whole numbers.")
        if (np.diff(steps) <= 0).any():
            raise SceneError("step", "its steps must rise. If it holds several runs, name them in a column “run”.")
        keys["step"] = steps
    checked = validated(RecordedPath, finite_part(keys))
    return {"label": label[:MAX_LABEL_LENGTH], **checked.model_dump(exclude_defaults=True)}


def _runs(table: Table, places: list[Column], step: Column | None, owners: list[Column]) -> list[dict[str, Any]]:
    if table.sampled_from:
        remedy = "Keep every few rows, with a column of their steps."
        raise SceneError("path", f"it has {table.sampled_from:,} rows, and up to {MAX_ROWS:,} are read. {remedy}")
    rows: dict[tuple[float | None, ...], list[int]] = {}
    for row in range(len(places[0].values)):
        # A row of units has no numbers.
        if any(column.values[row] is not None for column in (step, *places) if column) or rows:
            rows.setdefault(tuple(column.values[row] for column in owners), []).append(row)
    labels = [_text(owners[-1], key[-1]) if owners else PurePath(table.name).stem for key in rows]
    return [_run(label, own, places, step) for label, own in zip(labels, rows.values(), strict=True)]


def paths_in(table: Table, coordinates: Sequence[str]) -> FoundPaths:
    """For a problem with coordinates of these names. Only a table with steps is taken for paths unasked."""
    titled, wanted = {_key(column.name): column for column in table.columns}, list(map(_key, coordinates))
    others = {key: column for key, column in titled.items() if key not in wanted}
    step = next((column for key, column in others.items() if _STEP.fullmatch(key) and not column.labels), None)
    # Without steps, a column of labels is more likely one of classes.
    owners = [others[key] for key in _OWNERS if key in others and (step or key not in ("name", "label"))]
    aside = [step, *owners, *(column for key, column in others.items() if _ASIDE.fullmatch(key))]
    rest = [column for column in table.columns if not any(column is other for other in aside)]
    if not step and len(rest) == len(wanted) + 1 and _counts_rows(rest[0]):
        rest = rest[1:]
    by_name = (names for names in (wanted, ["x", "y", "z"][: len(wanted)]) if {*names} <= titled.keys())
    named = [titled[name] for name in next(by_name, ())]
    places = named if len(named) == len(wanted) and (step or len(rest) == len(wanted)) else rest
    try:
        if len(places) != len(wanted) or any(column.labels for column in places):
            found = quoted(", ".join(column.name for column in rest))
            raise SceneError("path", f"a point here has {len(wanted)} coordinates, and the file's columns are {found}.")
        runs = _runs(table, places, step, owners)
    except SceneError as error:
        return FoundPaths([], f"It has steps, but cannot be raced as a path: {error.remedy}" if step else "")
    is_plain = places is named or all(_COORDINATE.fullmatch(_key(column.name)) for column in places)
    if step and is_plain and len(rest) == len(places):
        return FoundPaths(runs)
    titles = ", ".join(column.name for column in places[:4]) + ", …" * (len(places) > 4)
    lost = f" {table.rows_left_out:,} of its lines did not fit, and would be left out." * bool(table.rows_left_out)
    return FoundPaths(runs, f"Its rows could be a run’s points ({titles}), or examples to learn from.{lost}")
