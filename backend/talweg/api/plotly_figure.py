"""A result as a Plotly figure, to restyle or to put beside other plots."""

from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from talweg.api.colors import HIGH, INK, LOW, color_of
from talweg.core.stream import finish
from talweg.problems.plane import Plane
from talweg.problems.results import RunResult
from talweg.scene import Run, Scene
from talweg.scene.base import Window

_LEVELS = 16
_LAYOUT: dict[str, Any] = {"template": "simple_white", "margin": {"t": 20, "r": 20}, "showlegend": True}
_DASHES = {"solid": "solid", "dashed": "dash", "dotted": "dot", "dashdot": "dashdot"}


def _line(run: Run, x: np.ndarray, y: np.ndarray, **more: Any) -> go.Scatter:
    # Plotly reads markup in a name, and TeX between dollar signs.
    name = escape(run.label, quote=False).replace("$", "&#36;")
    visible = "legendonly" if run.hidden else True
    line = {"color": color_of(run), "dash": _DASHES[run.dash]}
    return go.Scatter(x=x, y=y, name=name, mode="lines", line=line, visible=visible, **more)


def _ground(plane: Plane, window: Window) -> go.Contour | go.Scatter:
    if plane.curve is not None:
        return go.Scatter(x=plane.curve[:, 0], y=plane.curve[:, 1], mode="lines", line={"color": INK}, showlegend=False)
    ground = finish(plane.grid(window, True))
    x, y = (np.linspace(low, high, ground["size"]) for low, high in window)
    # Heights rise with the loss, so each tick takes the height of its round loss.
    has_value = np.isfinite(ground["loss"])
    loss, height = (np.sort(grid[has_value]) for grid in (ground["loss"], ground["height"]))
    marked = [float(f"{np.interp(at, height, loss):.2g}") for at in np.linspace(0.1, 0.9, 5) if loss.size]
    ticks = {"tickvals": [np.interp(at, loss, height) for at in marked], "ticktext": [f"{at:g}" for at in marked]}
    return go.Contour(
        x=x,
        y=y,
        z=ground["height"],
        customdata=ground["loss"],
        hovertemplate="(%{x:.4g}, %{y:.4g})<br>loss %{customdata:.4g}<extra></extra>",
        contours={"start": 1 / _LEVELS, "end": 1 - 0.5 / _LEVELS, "size": 1 / _LEVELS},
        colorscale=[LOW, HIGH],
        line={"color": "rgba(52, 78, 104, 0.22)", "width": 0.8},
        colorbar={"title": "loss", "thickness": 12, "len": 0.5, "y": 0, "yanchor": "bottom", **ticks},
    )


def paths(scene: Scene, plane: Plane, runs: Sequence[RunResult]) -> go.Figure:
    window, hover = scene.view.window or plane.window, "step %{text}<br>(%{x:.4g}, %{y:.4g})<br>loss %{customdata:.4g}"
    lines = [
        _line(scene.runs[index], x, y, customdata=loss, text=runs[index].columns()["step"], hovertemplate=hover)
        for index, (x, y, loss) in zip(plane.paths, map(np.transpose, plane.paths.values()), strict=True)
    ]
    marker = {"color": "white", "size": 11, "line": {"color": INK, "width": 2}}
    start = go.Scatter(x=plane.start[:1], y=plane.start[1:], name="Start", mode="markers", marker=marker)
    axes = {
        f"{xy}axis": {"range": span, "title": name} for xy, span, name in zip("xy", window, plane.axes, strict=True)
    }
    return go.Figure([_ground(plane, window), *lines, start], axes | _LAYOUT)


def losses(scene: Scene, runs: Sequence[RunResult]) -> go.Figure:
    pairs = zip(scene.runs, runs, strict=True)
    lines = [_line(run, ran.columns()["step"], ran.loss) for run, ran in pairs]
    log = scene.view.chart.scale == "log" and not any((ran.loss < 0).any() for ran in runs)
    scale = {"type": "log" if log else "linear", "exponentformat": "power"}
    return go.Figure(lines, {"xaxis": {"title": "step"}, "yaxis": {"title": "loss", **scale}, **_LAYOUT})
