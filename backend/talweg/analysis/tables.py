"""Runs as JSON or CSV."""

import csv
import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic_core import to_json

from talweg.analysis.verdict import has_passed
from talweg.problems.results import RunResult
from talweg.scene import Scene


def json_text(document: Any) -> str:
    """With null for a number that is not finite."""
    return to_json(document, fallback=np.ndarray.tolist, inf_nan_mode="null").decode()


def runs_json(scene: Scene, runs: Sequence[RunResult], with_data: bool = False) -> str:
    verdict = {"passed": has_passed(scene, runs)} if scene.goal else {}
    return json_text({"runs": [run.record() for run in runs], "scene": scene.shared(with_data), **verdict})


def runs_csv(runs: Sequence[RunResult]) -> str:
    """A row for each recorded step of each run."""
    tables = [run.columns() for run in runs]
    names = list(dict.fromkeys(name for table in tables for name in table))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["run", "label", "optimizer", "status", *names])
    for index, (run, table) in enumerate(zip(runs, tables, strict=True)):
        head = (index, spreadsheet_text(run.label), run.optimizer, run.status)
        columns: list[Any] = [table[name].tolist() if name in table else [""] * len(run.loss) for name in names]
        writer.writerows((*head, *row) for row in zip(*columns, strict=True))
    return text.getvalue()


def spreadsheet_text(text: str) -> str:
    """Keep a spreadsheet from reading the text as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
