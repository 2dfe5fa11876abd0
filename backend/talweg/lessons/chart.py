"""A scene's loss curves as a small picture."""

import numpy as np

from talweg.core.stream import Work
from talweg.problems import Problem
from talweg.problems.plane import MOST_POINTS, Sketch, stroke

_MARGIN = 0.1


def chart_sketch(problem: Problem) -> Work[Sketch]:
    """Any test loss is dotted, as on the chart."""
    scene, curves = problem.scene, []
    for run, result in zip(scene.runs, (yield from problem.results()), strict=True):
        table = result.columns()
        for name in [name for name in ("loss", "test_loss") if name in table and not run.hidden]:
            with np.errstate(divide="ignore", invalid="ignore"):
                height = np.log(table[name]) if scene.view.chart.scale == "log" else table[name]
            points = np.column_stack([table["step"], height])[np.isfinite(height)]
            curves += [(name, run.color, points[:: 1 + len(points) // MOST_POINTS])] if len(points) else []
    if not curves:
        return Sketch(None, [])
    every = np.vstack([points for _, _, points in curves])
    margin = _MARGIN * np.where(np.ptp(every, axis=0) > 0, np.ptp(every, axis=0), 1)
    window = np.column_stack([every.min(axis=0) - margin, every.max(axis=0) + margin])
    return Sketch(
        None, [stroke("line" if name == "loss" else "dotted", color, points, window) for name, color, points in curves]
    )
