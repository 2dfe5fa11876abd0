"""A result as a Plotly figure, to restyle or to put beside other plots."""

from collections.abc import Sequence
from html import escape
from typing import Any, Literal

import numpy as np
import plotly.graph_objects as go

from talweg.core.errors import SceneError, unknown
from talweg.core.stream import finish
from talweg.problems import Problem
from talweg.problems.plane import Plane
from talweg.problems.results import RunResult
from talweg.scene import Run
from talweg.scene.base import Window

Kind = Literal["paths", "loss"]

# The page's light palette.
COLORS = (
    *("#0072b2", "#d55e00", "#008a66", "#b5448f", "#a87900", "#22262b"),
    *("#2493cc", "#5b3fc4", "#8c2d1a", "#66801a", "#e0457b", "#667788"),
)
_GROUND = [[0, "#fffffd"], [1, "#a9bbcb"]]
_LEVELS = 16
_DASHES = {"solid": "solid", "dashed": "dash", "dotted": "dot", "dashdot": "dashdot"}


def _line(run: Run, x: np.ndarray, y: np.ndarray, **more: Any) -> go.Scatter:
    # Plotly reads markup in a name, and TeX between dollar signs.
    name = escape(run.label, quote=False).replace("$", "&#36;")
    visible = "legendonly" if run.hidden else True
    line = {"color": run.color if isinstance(run.color, str) else COLORS[run.color], "dash": _DASHES[run.dash]}
    return go.Scatter(x=x, y=y, name=name, mode="lines", line=line, visible=visible, **more)


def _ground(plane: Plane, window: Window) -> go.Contour:
    ground = finish(plane.grid(window, True))
    x, y = (np.linspace(low, high, ground["size"]) for low, high in window)
    return go.Contour(
        x=x,
        y=y,
        z=ground["height"],
        customdata=ground["loss"],
        hovertemplate="(%{x:.4g}, %{y:.4g})<br>loss %{customdata:.4g}<extra></extra>",
        contours={"start": 1 / _LEVELS, "end": 1 - 0.5 / _LEVELS, "size": 1 / _LEVELS},
        colorscale=_GROUND,
        line={"color": "rgba(52, 78, 104, 0.22)", "width": 0.8},
        showscale=False,
    )


def _paths(problem: Problem, runs: Sequence[RunResult]) -> go.Figure:
    scene, plane = problem.scene, finish(problem.plane())
    if plane is None:
        raise SceneError("kind", 'this problem has no plane to draw paths in. Use "loss".')
    window, hover = scene.view.window or plane.window, "step %{text}<br>(%{x:.4g}, %{y:.4g})<br>loss %{customdata:.4g}"
    lines = [
        _line(scene.runs[index], x, y, customdata=loss, text=runs[index].columns()["step"], hovertemplate=hover)
        for index, (x, y, loss) in zip(plane.paths, map(np.transpose, plane.paths.values()), strict=True)
    ]
    marker = {"color": "white", "size": 11, "line": {"color": "#1b2530", "width": 2}}
    start = go.Scatter(x=plane.start[:1], y=plane.start[1:], name="Start", mode="markers", marker=marker)
    axes = {
        f"{xy}axis": {"range": span, "title": name} for xy, span, name in zip("xy", window, plane.axes, strict=True)
    }
    return go.Figure([_ground(plane, window), *lines, start], axes)


def _losses(problem: Problem, runs: Sequence[RunResult]) -> go.Figure:
    pairs = zip(problem.scene.runs, runs, strict=True)
    lines = [_line(run, ran.columns()["step"], ran.loss) for run, ran in pairs]
    log = problem.scene.view.chart.scale == "log" and not any((ran.loss < 0).any() for ran in runs)
    scale = {"type": "log" if log else "linear", "exponentformat": "power"}
    return go.Figure(lines, {"xaxis": {"title": "step"}, "yaxis": {"title": "loss", **scale}})


def figure(problem: Problem, runs: Sequence[RunResult], kind: Kind | None = None) -> go.Figure:
    kinds = {"paths": _paths, "loss": _losses}
    chosen = kind or ("paths" if "path" in problem.run_result.__dataclass_fields__ else "loss")
    if chosen not in kinds:
        raise SceneError("kind", unknown("kind", chosen, kinds))
    return kinds[chosen](problem, runs).update_layout(
        template="simple_white", margin={"t": 20, "r": 20}, showlegend=True
    )
