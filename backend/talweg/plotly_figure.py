"""A result as a Plotly figure, to restyle or to put beside other plots."""

from html import escape
from typing import Any, Literal

import numpy as np
import plotly.graph_objects as go

from talweg.core.errors import SceneError, unknown
from talweg.messages.core import GridAsk
from talweg.result import Result
from talweg.scene import Run, Scene
from talweg.core.stream import items
from talweg.problems.surface.grid import grid

Kind = Literal["paths", "loss"]

# The page's light palette.
COLORS = (
    *("#0072b2", "#d55e00", "#008a66", "#b5448f", "#a87900", "#22262b"),
    *("#2493cc", "#5b3fc4", "#8c2d1a", "#66801a", "#e0457b", "#667788"),
)
_GROUND = [[0, "#fffffd"], [1, "#a9bbcb"]]
_LEVELS = 16


def _line(run: Run, x: np.ndarray, y: np.ndarray, **more: Any) -> go.Scatter:
    # Plotly reads markup in a name, and TeX between dollar signs.
    name = escape(run.label, quote=False).replace("$", "&#36;")
    visible = "legendonly" if run.hidden else True
    return go.Scatter(x=x, y=y, name=name, mode="lines", line_color=COLORS[run.color], visible=visible, **more)


def _ground(scene: Scene, window: Any) -> go.Contour:
    [ground] = items(grid(scene, GridAsk(window=window)))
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


def _paths(result: Result[Any]) -> go.Figure:
    scene = result.scene
    if scene.surface is None:
        raise SceneError("kind", 'only a surface has paths to draw here. Use "loss".')
    window = scene.view.window or scene.surface.domain
    hover = "step %{pointNumber}<br>(%{x:.4g}, %{y:.4g})<br>loss %{customdata:.4g}"
    lines = [
        _line(run, *ran.path.T, customdata=ran.loss, hovertemplate=hover)
        for run, ran in zip(scene.runs, result.runs, strict=True)
    ]
    marker = {"color": "white", "size": 11, "line": {"color": "#1b2530", "width": 2}}
    start = go.Scatter(x=scene.start[:1], y=scene.start[1:], name="Start", mode="markers", marker=marker)
    axes = {
        f"{axis}axis": {"range": span, "title": name}
        for axis, span, name in zip("xy", window, scene.surface.definition.coordinates, strict=True)
    }
    return go.Figure([_ground(scene, window), *lines, start], axes)


def _losses(result: Result[Any]) -> go.Figure:
    pairs = zip(result.scene.runs, result.runs, strict=True)
    lines = [_line(run, ran.columns()["step"], ran.loss) for run, ran in pairs]
    log = result.scene.view.chart.scale == "log" and not any((ran.loss < 0).any() for ran in result.runs)
    scale = {"type": "log" if log else "linear", "exponentformat": "power"}
    return go.Figure(lines, {"xaxis": {"title": "step"}, "yaxis": {"title": "loss", **scale}})


def figure(result: Result[Any], kind: Kind | None = None) -> go.Figure:
    kinds = {"paths": _paths, "loss": _losses}
    chosen = kind or ("paths" if result.scene.surface else "loss")
    if chosen not in kinds:
        raise SceneError("kind", unknown("kind", chosen, kinds))
    return kinds[chosen](result).update_layout(template="simple_white", margin={"t": 20, "r": 20}, showlegend=True)
